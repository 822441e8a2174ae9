package framework

import (
	"context"
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/handsoff-e2e/handsoff/framework/writes"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Outcome is how a check stands when its stage has settled.
type Outcome struct {
	stage             *Stage
	findings, missing string
	err               error
}

// Writes returns the operator's writes so far to the objects, to their companions and
// children, and to whatever names them, such as an Event.
func (o Outcome) Writes(ctx context.Context, objects Objects) writes.List {
	s := o.stage
	if s.err != nil {
		return nil
	}
	found, err := s.client.Writes(ctx, session.Call{Stage: s.id, Objects: objects.numbers})
	if err != nil {
		// An assertion that now fails says nothing of the operator.
		s.err, s.objected = err, true
	}
	var list writes.List
	for _, each := range found {
		list = append(list, writes.Write(each))
	}
	return list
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
