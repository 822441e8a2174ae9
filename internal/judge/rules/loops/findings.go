package loops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// IsEvents reports whether a streak's writes post Events.
func IsEvents(s *repetition.Streak) bool { return s.Last().Outcome == repetition.Posting }

func (a *Analysis) objectOf(s *repetition.Streak) rule.Object {
	if s.Target == nil && s.Copy != nil {
		return a.run.ObjectOf(s.Copy.Object)
	}
	return a.run.ObjectOf(s.Writes[0].Target.Ref)
}

func plain(writes []repetition.Write) (all []*history.Write) {
	for _, w := range writes {
		all = append(all, w.Write)
	}
	return all
}

// Findings words some streaks as loops. when starts each message.
func (a *Analysis) Findings(streaks []*repetition.Streak, when string) []rule.Finding {
	found := a.run.NewCollector()
	for _, s := range streaks {
		writes := plain(s.Tail())
		found.AddAll(writes, rule.Finding{Object: a.objectOf(s), Fields: rule.FieldsOf(writes), Message: when + a.describe(s, writes)})
	}
	return found.Findings()
}

func (a *Analysis) describe(s *repetition.Streak, writes []*history.Write) string {
	operator, object := a.run.Operator, a.objectOf(s)
	extent := fmt.Sprintf("%d in %.1f s with no input", len(writes), (s.Last().At - writes[0].At).Seconds())
	switch outcome := commonest(s.Tail()); {
	case IsEvents(s):
		return fmt.Sprintf("%s keeps posting Events%s, %s, about %s", operator, ReasonsOf(writes), extent, object)
	case s.Target == nil:
		return fmt.Sprintf("%s keeps %s %s, %s, for %s", operator, doing(writes), s.Collection, extent, object)
	case s.FightsWith != "" && outcome != repetition.Nothing:
		return fmt.Sprintf("%s is in a fight with %s, which undoes its writes: %s, to %s", operator, s.FightsWith, extent, object)
	default:
		return fmt.Sprintf("%s writes in a loop %s: %s, to %s", operator, outcome, extent, object)
	}
}

// commonest is the outcome that says most. A write that changes something keeps a loop going, and the others only come along.
func commonest(writes []repetition.Write) (best repetition.Outcome) {
	weights := map[repetition.Outcome]int{}
	for _, w := range writes {
		if weights[w.Outcome]++; w.Outcome != repetition.Nothing && w.Outcome != repetition.Refused {
			weights[w.Outcome] += 3
		}
		if weights[w.Outcome] >= weights[best] {
			best = w.Outcome
		}
	}
	return best
}

// doing words what the writes do to a kind of child.
func doing(writes []*history.Write) string {
	switch {
	case !slices.ContainsFunc(writes, (*history.Write).Deletes):
		return "creating"
	case !slices.ContainsFunc(writes, (*history.Write).Created):
		return "deleting"
	}
	return "deleting and remaking"
}

// Endless has a finding for each loop of Events, or for each of other writes, and a warning for each such write on a timer.
func (a *Analysis) Endless(ofEvents bool) []rule.Finding {
	isOther := func(s *repetition.Streak) bool { return IsEvents(s) != ofEvents }
	timers, fired := a.run.NewCollector(), map[repetition.Subject]int{}
	for _, s := range slices.DeleteFunc(slices.Clone(a.Streaks), isOther) {
		for _, w := range s.Writes {
			// To tell of each failure is what Events are for.
			if !w.OnTimer || !w.Outcome.InVain() || w.Outcome == repetition.Heartbeat || a.IsLooping(w.Write) || retries(a.run, s) > 0 {
				continue
			}
			// A scenario's control may get one late write from a long queue. A timer fires again, or for the run's own controls too.
			if fired[s.Subject]++; fired[s.Subject] == 1 && s.Copy != nil && s.Copy.Check != "" {
				continue
			}
			what := "a write " + w.Outcome.String()
			if ofEvents {
				what = "an Event"
			}
			timers.AddAll([]*history.Write{w.Write}, rule.Finding{Warning: true, Object: a.objectOf(s), Message: fmt.Sprintf(
				"%s repeated %s for %s after %.0f s, with no input; if that is a timer, a limits.window as long shows it",
				a.run.Operator, what, a.objectOf(s), w.Pause.Seconds())})
		}
	}
	return append(a.Findings(slices.DeleteFunc(slices.Clone(a.Loops), isOther), ""), timers.Findings()...)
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
