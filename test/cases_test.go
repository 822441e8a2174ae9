package test

import (
	"regexp"
	"strings"
	"testing"
)

// testCase is a run of the faulty operator, and the verdict that it must get.
type testCase struct {
	scenario
	args []string
	// code is the exit code.
	code   int
	expect func(*run)
}

type caseTable map[string]testCase

// allCases names each case as its subtest is named: "fault-drops-labels".
func allCases(t *testing.T) caseTable {
	tables := map[string]caseTable{
		"fault": faultCases(), "deep": deepCases(), "harmless": harmlessCases(), "absent": absentCases(),
		"working": workingCases(), "rest": restCases(), "cause": causeCases(), "scope": scopeCases(),
		"collision": collisionCases(), "coexist": coexistCases(), "failure": failureCases(), "churn": churnCases(),
		"resync": resyncCases(), "reads": readsCases(), "upgrade": upgradeCases(), "timing": timingCases(), "clock": clockCases(),
		"repair": repairCases(), "input": inputCases(), "field": fieldCases(), "disturbed": disturbanceCases(),
	}
	word := regexp.MustCompile(`[a-z0-9]+`)
	all := caseTable{}
	for kind, table := range tables {
		for description, c := range table {
			description = strings.ToLower(strings.ReplaceAll(description, "'", ""))
			name := kind + "-" + strings.Join(word.FindAllString(description, -1), "-")
			if _, taken := all[name]; taken {
				t.Fatalf("two cases are named %s", name)
			}
			all[name] = c
		}
	}
	return all
}

// only gives the arguments that select those checks, or the default ones for "".
func only(checks string) []string {
	if checks == "" {
		return nil
	}
	return []string{"--only=" + checks}
}
