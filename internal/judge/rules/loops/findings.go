package loops

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/timestamps"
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

func plain(writes []repetition.Write) []*history.Write {
	return lists.Map(writes, func(w repetition.Write) *history.Write { return w.Write })
}

// Findings words some streaks as loops. when starts each message.
func (a *Analysis) Findings(streaks []*repetition.Streak, when string) []rule.Finding {
	found := a.run.NewCollector()
	for _, s := range streaks {
		writes := plain(s.Tail())
		found.AddAll(writes, rule.Finding{Object: a.objectOf(s), Fields: rule.FieldsOf(writes...), Message: when + a.describe(s, writes)})
	}
	return found.Findings()
}

func (a *Analysis) describe(s *repetition.Streak, writes []*history.Write) string {
	operator, object := a.run.Operator, a.objectOf(s)
	unbroken := a.longestUnbroken(s)
	extent := fmt.Sprintf("%d in %.1f s with no input", len(unbroken), (unbroken[len(unbroken)-1].At - unbroken[0].At).Seconds())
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

// longestUnbroken leaves the skips out of a tail, as they say nothing of its pace.
func (a *Analysis) longestUnbroken(s *repetition.Streak) (longest []repetition.Write) {
	horizon, from := repetition.Horizon(a.run.Policy.Pace(s.WatchIndex()).Window), 0
	for i, w := range s.Tail() {
		if w.Pause > horizon {
			from = i
		}
		if i+1-from > len(longest) {
			longest = s.Tail()[from : i+1]
		}
	}
	return longest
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
	isMeant := func(s *repetition.Streak) bool { return IsEvents(s) == ofEvents }
	return append(a.Findings(lists.Where(a.Loops, isMeant), ""), a.timers(lists.Where(a.Streaks, isMeant))...)
}

// timers gives a rate for each object that a timer writes in vain.
func (a *Analysis) timers(streaks []*repetition.Streak) []rule.Finding {
	isInVain := func(w repetition.Write) bool {
		return w.OnTimer && w.Outcome.InVain() && w.Outcome != repetition.Heartbeat && !a.IsLooping(w.Write)
	}
	streaks = lists.Where(streaks, func(s *repetition.Streak) bool {
		// To tell of each failure, or of work that was due, is what Events are for.
		return slices.ContainsFunc(s.Writes, isInVain) && retries(a.run, s) == 0 && (!IsEvents(s) || !a.hasChanges(s))
	})
	found := a.run.NewCollector()
	for _, alike := range lists.GroupBy(streaks, func(s *repetition.Streak) repetition.Subject { return s.Subject }) {
		var writes []repetition.Write
		for _, s := range alike {
			writes = append(writes, lists.Where(s.Writes, isInVain)...)
		}
		s := alike[0]
		if !a.isTimer(s, writes) {
			continue
		}
		what := "a write " + commonest(writes).String()
		if IsEvents(s) {
			what = "an Event" + ReasonsOf(plain(writes))
		}
		// A skip only lengthens a pause. The first one began with the last input.
		period := slices.MinFunc(writes[min(1, len(writes)-1):], func(x, y repetition.Write) int { return cmp.Compare(x.Pause, y.Pause) }).Pause
		found.AddAll(plain(writes), rule.Finding{Warning: true, Object: a.objectOf(s), Message: fmt.Sprintf(
			"%s repeats %s about every %s, or %s times a week, with no input, for %s",
			a.run.Operator, what, timestamps.Roughly(period), timesAWeek(period), a.objectOf(s))})
	}
	return found.Findings()
}

// isTimer tells one from a long queue, and from a requeue that a step has set once. Where the clock was moved, the week has shown which it is.
func (a *Analysis) isTimer(s *repetition.Streak, writes []repetition.Write) bool {
	if len(a.run.Skips) > 0 {
		return len(writes) > 1 && a.run.IsAfterSkip(writes[len(writes)-1].Seq)
	}
	return len(writes) > 1 || s.Copy == nil || s.Copy.Check == ""
}

// timesAWeek has two significant digits, as the period is rough.
func timesAWeek(period time.Duration) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", 7*24/period.Hours()), 64)
	return humanize.Commaf(rounded)
}

// hasChanges reports whether a timer has had the operator get somewhere for a streak's copy, in its round.
func (a *Analysis) hasChanges(s *repetition.Streak) bool {
	return slices.ContainsFunc(a.Streaks, func(other *repetition.Streak) bool {
		isWork := func(w repetition.Write) bool { return w.OnTimer && w.Outcome == repetition.Progress }
		return other.Copy == s.Copy && other.Round == s.Round && slices.ContainsFunc(other.Writes, isWork)
	})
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
