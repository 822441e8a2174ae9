package coexist

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// step is what another party did to one of a control's objects.
type step struct {
	ledger.Step
	control *history.Copy
	target  *history.Object
	// end is the entry at which the scenario was over, and its control was removed.
	end int
}

func stepsOf(run *rule.Run, action ledger.Action) (steps []step) {
	for _, c := range run.Copies {
		end := run.Last.Seq
		if removal, removed := c.Step(ledger.Delete); removed {
			end = removal.Entry.Began
		}
		for _, member := range c.Members {
			for _, each := range member.Steps {
				if each.Entry.Action == action && member.Related[0] == c {
					steps = append(steps, step{each.Entry, c, member, end})
				}
			}
		}
	}
	return steps
}

// undoneBy returns the operator's first write that changed the step's field again, or deleted its object.
func (s step) undoneBy(run *rule.Run) *history.Write {
	for _, w := range run.OwnWrites(s.target.Writes) {
		found := w.Found()
		if !w.Alters() || w.Seq > s.end || found == nil || found.ResourceVersion < s.ResourceVersion {
			continue
		}
		if w.Deletes() || w.Touches(s.Field) {
			return w
		}
	}
	return nil
}

func (s step) finding(run *rule.Run, w *history.Write, message string) rule.Finding {
	return rule.Finding{Object: run.ObjectOf(s.Object), Fields: []string{string(s.Field)}, Message: message}.With(run, []*history.Write{w})
}

func undoneScaling(run *rule.Run) (findings []rule.Finding) {
	for _, s := range stepsOf(run, ledger.Scale) {
		if w := s.undoneBy(run); w != nil {
			findings = append(findings, s.finding(run, w, fmt.Sprintf(
				"an autoscaler targets %s and had raised its replicas, and %s put them back", run.ObjectOf(s.Object), run.Operator)))
		}
	}
	return findings
}

// undoneRestarts passes over a write that has its own reason to roll the pods.
func undoneRestarts(run *rule.Run) (findings []rule.Finding) {
	for _, s := range stepsOf(run, ledger.RolloutRestart) {
		rollsAnyway := func(change ledger.Change) bool {
			return change.Path.Within(ledger.PodTemplate) && change.Path != s.Field && change.Nature != ledger.Empty
		}
		if w := s.undoneBy(run); w != nil && !slices.ContainsFunc(w.Changes(), rollsAnyway) {
			findings = append(findings, s.finding(run, w, fmt.Sprintf(
				"%s undid `kubectl rollout restart` of %s, so that its pods are restarted twice or not at all", run.Operator, run.ObjectOf(s.Object))))
		}
	}
	return findings
}
