package test

func readsCases() caseTable { return caseTable{} }
