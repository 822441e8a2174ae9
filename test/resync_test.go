package test

func resyncCases() caseTable { return caseTable{} }
