package test

func churnCases() caseTable { return caseTable{} }
