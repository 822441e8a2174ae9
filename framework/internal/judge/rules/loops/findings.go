package loops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// ObjectOf names the object that a sequence is about.
func (a *Analysis) ObjectOf(s *Sequence) rule.Object {
	if s.target == nil && s.copy != nil {
		return a.run.ObjectOf(s.copy.Object)
	}
	return a.run.ObjectOf(s.writes[0].Target.Ref)
}

// Findings words the loops that chosen picks.
func (a *Analysis) Findings(chosen func(*Sequence) bool) []rule.Finding {
	found := a.run.NewCollector()
	for _, s := range a.Loops {
		if chosen(s) {
			writes := s.Writes()
			found.AddAll(writes, rule.Finding{Object: a.ObjectOf(s), Fields: rule.FieldsOf(writes), Message: a.describe(s)})
		}
	}
	return found.Findings()
}

func (a *Analysis) describe(s *Sequence) string {
	operator, object := a.run.Operator, a.ObjectOf(s)
	extent := fmt.Sprintf("%d in %.1f s with no input", len(s.writes), (s.last().at - s.start.At).Seconds())
	switch kind := s.commonest(); {
	case kind == posting:
		return fmt.Sprintf("%s keeps posting Events%s, %s, about %s", operator, ReasonsOf(s.Writes()), extent, object)
	case s.target == nil:
		return fmt.Sprintf("%s keeps creating %s, %s, for %s", operator, s.collection, extent, object)
	case s.fightsWith != "" && kind != nothing:
		return fmt.Sprintf("%s is in a fight with %s, which undoes its writes: %s, to %s", operator, s.fightsWith, extent, object)
	default:
		return fmt.Sprintf("%s writes in a loop %s: %s, to %s", operator, kind, extent, object)
	}
}

// TimerWarnings words the sequences that chosen picks, and that repeat a write too slowly to be known as loops.
func (a *Analysis) TimerWarnings(chosen func(*Sequence) bool) []rule.Finding {
	found := a.run.NewCollector()
	idle, _ := a.run.Phase(ledger.PhaseIdle)
	for _, s := range a.endingLate {
		last := s.last()
		// While the checks act, a long pause is more likely time in its queue.
		if !chosen(s) || last.Seq <= idle.Seq || !last.outcome.futile() || last.outcome == tooOften || last.pause <= horizon(a.window(s)) {
			continue
		}
		found.AddAll([]*history.Write{last.Write}, rule.Finding{Warning: true, Object: a.ObjectOf(s), Message: fmt.Sprintf(
			"%s repeated a write for %s after %.0f s, with no input; if that is a timer, a limits.window as long shows it",
			a.run.Operator, a.ObjectOf(s), last.pause.Seconds())})
	}
	return found.Findings()
}

// ReasonsOf words the first few reasons of some Events, in brackets.
func ReasonsOf(events []*history.Write) string {
	var reasons []string
	for _, w := range events {
		if w.Reason != "" && len(reasons) < rule.ItemsNamed && !slices.Contains(reasons, w.Reason) {
			reasons = append(reasons, w.Reason)
		}
	}
	if reasons == nil {
		return ""
	}
	return " (" + strings.Join(reasons, ", ") + ")"
}

// LongestWithoutInput is the longest time, in seconds, in which a loop had the chance to show.
func LongestWithoutInput(run *rule.Run) (seconds float64) {
	started, _ := run.Phase(ledger.PhaseIdle)
	for i := 1; i < len(run.Intervals); i++ {
		if run.Intervals[i].Seq > started.Seq {
			seconds = max(seconds, (run.Intervals[i].At - run.Intervals[i-1].At).Seconds())
		}
	}
	return seconds
}
