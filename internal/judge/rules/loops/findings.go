package loops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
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
		// One that needs no other controller is in Loops twice.
		if chosen(s) && (!s.orders || !a.loopsAlone(s)) {
			writes := s.Writes()
			found.AddAll(writes, rule.Finding{Object: a.ObjectOf(s), Fields: rule.FieldsOf(writes), Message: a.describe(s)})
		}
	}
	return found.Findings()
}

func (a *Analysis) loopsAlone(s *Sequence) bool {
	return slices.ContainsFunc(a.Loops, func(other *Sequence) bool {
		return !other.orders && other.copy == s.copy && other.target == s.target && other.collection == s.collection
	})
}

func (a *Analysis) describe(s *Sequence) string {
	operator, object := a.run.Operator, a.ObjectOf(s)
	extent := fmt.Sprintf("%d in %.1f s with no input", len(s.writes), (s.last().at - s.start.At).Seconds())
	switch kind := s.commonest(); {
	case kind == posting:
		return fmt.Sprintf("%s keeps posting Events%s, %s, about %s", operator, ReasonsOf(s.Writes()), extent, object)
	case s.target == nil:
		return fmt.Sprintf("%s keeps %s %s, %s, for %s", operator, s.doing(), s.collection, extent, object)
	case s.fightsWith != "" && kind != nothing:
		return fmt.Sprintf("%s is in a fight with %s, which undoes its writes: %s, to %s", operator, s.fightsWith, extent, object)
	case s.orders:
		return fmt.Sprintf("%s writes in a loop %s, and another controller acts on each round: %s, to %s", operator, kind, extent, object)
	default:
		return fmt.Sprintf("%s writes in a loop %s: %s, to %s", operator, kind, extent, object)
	}
}

// doing words what the writes do to a kind of child.
func (s *Sequence) doing() string {
	writes := s.Writes()
	switch {
	case !slices.ContainsFunc(writes, (*history.Write).Deletes):
		return "creating"
	case !slices.ContainsFunc(writes, (*history.Write).Created):
		return "deleting"
	}
	return "deleting and remaking"
}

// TimerWarnings words the sequences that chosen picks, and that repeat a write too slowly to be known as loops.
func (a *Analysis) TimerWarnings(chosen func(*Sequence) bool) []rule.Finding {
	found := a.run.NewCollector()
	for _, s := range a.endingLate {
		w, repeated := a.lastSlowRepeat(s)
		if !repeated || !chosen(s) {
			continue
		}
		message := fmt.Sprintf("%s repeated %s for %s after %.0f s, with no input", a.run.Operator, w.outcome.single(), a.ObjectOf(s), w.pause.Seconds())
		switch isRetry := w.backsOff || a.failures(s, w.Seq).count() > 0; {
		case !isRetry:
			message += "; if that is a timer, a limits.window as long shows it"
		case s.IsEvents():
			// To tell of each failure is what Events are for.
			continue
		default:
			message += ", in what looks like a retry"
		}
		found.AddAll([]*history.Write{w.Write}, rule.Finding{Warning: true, Object: a.ObjectOf(s), Message: message})
	}
	return found.Findings()
}

// lastSlowRepeat returns the last write in vain after a pause that is too long for a loop.
func (a *Analysis) lastSlowRepeat(s *Sequence) (timedWrite, bool) {
	for _, w := range slices.Backward(s.writes) {
		isVain := w.outcome.futile() && w.outcome != tooOften
		// While the checks act, a long pause is more likely time in its queue.
		if isVain && s.isLate(w, a.window(s)) && w.pause > horizon(a.window(s)) && !checksAct(a.run, w.Seq) {
			return w, true
		}
	}
	return timedWrite{}, false
}

// LockWarnings has one for each object that the operator keeps renewing, and that may be a leader lock.
func (a *Analysis) LockWarnings() []rule.Finding {
	found := a.run.NewCollector()
	for _, w := range a.renewals {
		fields := rule.FieldsOf([]*history.Write{w})
		found.Add(w, rule.Finding{Warning: true, Fields: fields, Message: fmt.Sprintf(
			"%s keeps renewing a time in %s, which is taken for a leader lock; if it is one, declare %s under `heartbeats`",
			a.run.Operator, a.run.ObjectOf(w.Target.Ref), fields[0])})
	}
	return slices.DeleteFunc(found.Findings(), func(finding rule.Finding) bool { return finding.Writes < futileRounds })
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
