package test

func upgradeCases() caseTable { return caseTable{} }
