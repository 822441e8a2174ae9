package test

func restCases() caseTable { return caseTable{} }
