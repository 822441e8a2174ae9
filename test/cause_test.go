package test

func causeCases() caseTable { return caseTable{} }
