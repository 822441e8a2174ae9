package test

func coexistCases() caseTable { return caseTable{} }
