package test

func workingCases() caseTable { return caseTable{} }
