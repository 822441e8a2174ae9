package test

func failureCases() caseTable { return caseTable{} }
