package framework

import (
	"fmt"

	"github.com/onsi/gomega/types"
)

// Outcome is how a check stands when its stage has settled.
type Outcome struct {
	findings, missing string
	err               error
}

func (o Outcome) objection() string {
	switch {
	case o.findings != "":
		return o.findings
	case o.err != nil:
		return "error: " + o.err.Error()
	case o.missing != "":
		return "inconclusive: " + o.missing
	}
	return ""
}

// HaveNoFindings matches an Outcome that has its evidence, and in which no rule was broken.
func HaveNoFindings() types.GomegaMatcher { return noFindings{} }

type noFindings struct{}

func (noFindings) Match(actual any) (bool, error) {
	outcome, ok := actual.(Outcome)
	if !ok {
		return false, fmt.Errorf("HaveNoFindings expects the result of Stage.Settle, not a %T", actual)
	}
	return outcome.objection() == "", nil
}

func (noFindings) FailureMessage(actual any) string {
	outcome, _ := actual.(Outcome)
	return outcome.objection()
}

func (noFindings) NegatedFailureMessage(any) string { return "expected a finding, and there is none" }
