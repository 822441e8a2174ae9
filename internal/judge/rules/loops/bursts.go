package loops

import (
	"math/bits"
	"slices"
	"sort"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// Answer is the writes to one object, or the Events about one copy, for one round's steps or one firing of a timer. It leaves out those of a loop.
type Answer struct {
	*repetition.Streak
	Object rule.Object
	Own    []*history.Write
	// PerStep allows for a round with several steps on the copy.
	PerStep, Limit int
	// Exceeds says that there are more than Limit allows, beyond those that have a reason of their own.
	Exceeds bool
}

// writesPerPass is what one more reconcile may write: a status as it begins, another as it ends, and an Event.
const writesPerPass = 3

// Answers lists those of Events, or those of other writes.
func (a *Analysis) Answers(ofEvents bool) (answers []Answer) {
	for _, s := range a.Streaks {
		isCounted := ofEvents && s.Copy != nil || !ofEvents && s.Target != nil
		if IsEvents(s) == ofEvents && isCounted && s.Last().Outcome != repetition.Heartbeat {
			for _, writes := range a.byFiring(s) {
				answers = append(answers, a.answerOf(s, writes))
			}
		}
	}
	return answers
}

// byFiring splits a streak wherever a timer may have fired. That is an input, which may draw as much as any other.
func (a *Analysis) byFiring(s *repetition.Streak) (parts [][]repetition.Write) {
	for i, w := range s.Writes {
		if i == 0 || w.OnTimer || a.run.SkipsBefore(w.Seq) > a.run.SkipsBefore(s.Writes[i-1].Seq) {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], w)
	}
	return parts
}

func (a *Analysis) answerOf(s *repetition.Streak, writes []repetition.Write) Answer {
	answer, steps, spare := Answer{Streak: s, Object: a.objectOf(s)}, 1, 0
	limit, eventLimit := a.run.Policy.PerChange(s.WatchIndex())
	if answer.Limit = limit; IsEvents(s) {
		answer.Limit = eventLimit
	}
	if s.Copy != nil {
		steps = max(1, s.Round.StepsOn(s.Copy))
	}
	for i, w := range writes {
		if a.IsLooping(w.Write) {
			continue
		}
		answer.Own = append(answer.Own, w.Write)
		if i > 0 && w.Prompted {
			spare += writesPerPass
		} else if w.Outcome == repetition.Refused && i%writesPerPass > 0 {
			// A refusal is rightly tried again, so only one in so many counts.
			spare++
		}
	}
	answer.PerStep = len(answer.Own) / steps
	allowed := answer.Limit*steps + spare
	answer.Exceeds = len(answer.Own) > allowed && len(answer.Own) > allowed+a.forOtherReasons(s)
	return answer
}

// forOtherReasons is how many more writes a streak may have, for other copies, for new children, and for retries that back off.
func (a *Analysis) forOtherReasons(s *repetition.Streak) (count int) {
	if s.Copy == nil || a.anyway.Covers(s.Last().Write) {
		count += 2 * len(s.Round.Steps)
	}
	if s.Copy == nil && s.Round.Starts {
		// A new process goes through all that there is.
		count += sort.Search(len(a.run.Versions), func(i int) bool { return a.run.Versions[i].Seq > s.Last().Seq })
	}
	if IsEvents(s) {
		count += len(lists.Where(writesInRound(a.run, s), func(w *history.Write) bool { return w.Created() && !w.Object.IsEvent() }))
	}
	return count + writesPerPass*retries(a.run, s)
}

func writesInRound(run *rule.Run, s *repetition.Streak) []*history.Write {
	if s.Copy == nil {
		return nil
	}
	return slices.DeleteFunc(run.OwnWrites(s.Copy.Writes), func(w *history.Write) bool { return !s.Round.Holds(w.Seq) })
}

// firstRetry is the pause at which a work queue's back-off starts.
const firstRetry = 5 * time.Millisecond

// retries counts the reconciles for a streak's copy that failed in its round, if there are no more than a back-off allows.
// One may show as a refusal, as a Warning Event, or as both.
func retries(run *rule.Run, s *repetition.Streak) int {
	var refusals, warnings int
	for _, w := range writesInRound(run, s) {
		if w.Warning || w.Object.IsEvent() && len(w.Target.Writes) > 0 && w.Target.Writes[0].Warning {
			warnings++
		} else if !w.Response.OK() {
			refusals++
		}
	}
	if failures := max(refusals, warnings); failures <= writesPerPass+bits.Len(uint((s.Last().At-s.Round.Began.At)/firstRetry)) {
		return failures
	}
	return 0
}
