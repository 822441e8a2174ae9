package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// unrest sorts the streaks that are more than a reaction.
type unrest struct {
	conduct
	all, loops, bursts []*streak
	// stragglers end in a late write, and are not known to be loops.
	stragglers []*streak
}

func (c conduct) unrest() unrest {
	u := unrest{conduct: c, all: c.streaks()}
	rested := c.restedLives(u.all)
	for _, s := range u.all {
		limit, _ := c.Policy.PerChange(watchOf(s.copy))
		_, late := s.late(u.window(s))
		switch {
		// The harness itself ends a loop that needs slow replies.
		case s.loops(u.window(s)) && (!rested[s.life()] || s.wasSlowed()):
			u.loops = append(u.loops, s)
		case s.bursts(limit):
			u.bursts = append(u.bursts, s)
		case late:
			u.stragglers = append(u.stragglers, s)
		}
	}
	return u
}

func (u unrest) window(s *streak) time.Duration { return u.Policy.Pace(watchOf(s.copy)).Window }

// habit is the kind of the streak's last write.
func (s *streak) habit() evidence.Habit { return evidence.HabitOf(s.beats[len(s.beats)-1].Write) }

func habitsOf(streaks []*streak) evidence.Habits {
	habits := evidence.Habits{}
	for _, s := range streaks {
		for _, b := range s.beats[len(s.beats)/2:] {
			habits[evidence.HabitOf(b.Write)] = true
		}
	}
	return habits
}

// Unrest is what the waits need to know of an operator that does not come to rest.
type Unrest struct {
	// Habits are the kinds of write that it is known to repeat.
	Habits evidence.Habits
	// Undecided is the time until which a late write may yet turn out to be a loop.
	Undecided time.Duration
}

// UnrestOf reads the ledger so far.
func UnrestOf(h *history.History) Unrest {
	u := conductOf(h).unrest()
	known := Unrest{Habits: habitsOf(slices.Concat(u.loops, u.bursts))}
	for _, flood := range u.floods() {
		known.Habits[evidence.HabitOf(flood[0])] = true
	}
	looping := habitsOf(u.loops)
	for _, s := range slices.Concat(u.stragglers, u.bursts) {
		if last, late := s.late(u.window(s)); late && last.pause <= horizon(u.window(s)) && !looping[s.habit()] {
			known.Undecided = max(known.Undecided, last.At+horizon(u.window(s)))
		}
	}
	return known
}

func (u unrest) findings() []Finding {
	found := collector{h: u.History}
	// What loops without help is not for the check that slows the rounds.
	unaided := habitsOf(slices.DeleteFunc(slices.Clone(u.loops), u.metSlowReplies))
	for _, s := range u.loops {
		u.addLoop(&found, s, u.metSlowReplies(s) && !unaided[s.habit()])
	}
	looping := habitsOf(u.loops)
	for _, s := range u.bursts {
		if looping[s.habit()] {
			// It is the same loop, cut short by the next input.
			continue
		}
		limit, _ := u.Policy.PerChange(watchOf(s.copy))
		found.addAll(s.writes(), Finding{Check: checkWritesPerChange, Object: u.objectOf(s), Fields: fieldsOf(s.writes()), Message: fmt.Sprintf(
			"%s wrote %d times for one change, over limits.writesPerChange of %d, to %s", u.Operator, len(s.beats), limit, u.objectOf(s))})
	}
	idle, _ := u.Phase(ledger.PhaseIdle)
	for _, s := range u.stragglers {
		// While the checks act, a long pause is more likely time in its queue.
		if last, _ := s.late(u.window(s)); last.Seq > idle.Seq && last.gets.futile() && last.pause > horizon(u.window(s)) && last.gets != tooOften {
			found.addAll([]*history.Write{last.Write}, Finding{Check: idleCheckOf(s), Warning: true, Object: u.objectOf(s), Message: fmt.Sprintf(
				"%s repeated a write for %s after %.0f s, with no input; if that is a timer, a limits.window as long shows it",
				u.Operator, u.objectOf(s), last.pause.Seconds())})
		}
	}
	return append(found.done(), u.floodFindings(looping)...)
}

// metSlowReplies also covers a control that was edited beside the slowed one, since one worker may serve both.
func (u unrest) metSlowReplies(s *streak) bool {
	if s.wasSlowed() {
		return true
	}
	idle, reached := u.Phase(ledger.PhaseIdle)
	first := s.beats[0]
	return reached && s.copy != nil && s.commonest() == timeOnly && first.Process < idle.Seq && s.copy.LastInputBefore(first.Seq).Seq > idle.Seq &&
		slices.ContainsFunc(u.Copies, func(c *history.Copy) bool {
			_, slowed := c.Step(ledger.SlowEdit)
			return slowed
		})
}

func idleCheckOf(s *streak) string {
	if s.beats[0].gets == posting {
		return checkEventsIdle
	}
	return CheckQuietIdle
}

func (u unrest) objectOf(s *streak) Object {
	if s.target == nil && s.copy != nil {
		return objectOf(u.History, s.copy.Object)
	}
	return objectOf(u.History, s.beats[0].Target.Ref)
}

func (u unrest) addLoop(found *collector, s *streak, slowed bool) {
	finding := Finding{Check: idleCheckOf(s), Object: u.objectOf(s), Fields: fieldsOf(s.writes())}
	extent := fmt.Sprintf("%d in %.1f s with no input", len(s.beats), (s.beats[len(s.beats)-1].at - s.start.At).Seconds())
	switch kind := s.commonest(); {
	case kind == posting:
		finding.Message = fmt.Sprintf("%s keeps posting Events%s, %s, about %s", u.Operator, reasonsOf(s.writes()), extent, finding.Object)
	case s.target == nil:
		finding.Message = fmt.Sprintf("%s keeps creating %s, %s, for %s", u.Operator, s.flock, extent, finding.Object)
	case s.rival != "" && kind != nothing:
		finding.Message = fmt.Sprintf("%s is in a fight with %s, which undoes its writes: %s, to %s", u.Operator, s.rival, extent, finding.Object)
	default:
		finding.Message = fmt.Sprintf("%s writes in a loop %s: %s, to %s", u.Operator, kind, extent, finding.Object)
	}
	if slowed && finding.Check == CheckQuietIdle {
		finding.Check, finding.Message = checkSlowRounds, "once a round takes over a second, "+finding.Message
	}
	found.addAll(s.writes(), finding)
}
