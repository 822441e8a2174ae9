package test

func collisionCases() caseTable { return caseTable{} }
