package runner

import (
	"context"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

func (s *stage) limits() policy.Pace { return s.profile.Policy.Pace(s.id.Watch) }

// timeout is how long one piece of evidence may take.
func (s *stage) timeout() time.Duration {
	if _, gaveUp := s.pace.gaveUp.Load(s.id.Watch); gaveUp && s.id.Check != "" {
		return briefWait
	}
	timeout := s.limits().Timeout
	return timeout + min(history.Read(s.journal, s.pace.backlog), maxBacklogTimeouts*timeout)
}

// stillOpen is what a wait says that is only for time to pass.
const stillOpen = "the window is still open"

// within waits for a condition for so long, and returns what is then missing. It does not wait for an operator that is gone.
func (r *run) within(patience time.Duration, condition history.Condition) string {
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	var broken string
	began := r.journal.Now()
	missing := r.journal.Await(ctx, func(h *history.History, now time.Duration) string {
		if broken = evidence.Broken(h); broken != "" {
			return ""
		}
		missing := condition(h, now)
		if missing != "" && missing != stillOpen && now-began > longWait && now-time.Duration(r.lastProgress.Load()) > silence {
			r.progress("waiting  so far, " + missing)
		}
		return missing
	})
	return broken + missing
}

// await waits for a piece of evidence. Once one is missing, the stage waits for no other.
func (s *stage) await(condition history.Condition) bool {
	if s.missing == "" {
		s.giveUp(s.within(s.timeout(), condition))
	}
	return s.missing == ""
}

func (s *stage) giveUp(missing string) {
	if s.missing = missing; missing == "" || s.ctx.Err() != nil {
		return
	}
	s.pace.gaveUp.Store(s.id.Watch, true)
	if s.id.Check == "" {
		s.pace.gaveUpOnRun.Store(true)
		missing += " (" + s.when + ")"
	}
	s.journal.Remark(s.id.Check, ledger.Missing, missing)
}

// settle gathers the evidence that a pass needs, and records it.
func (s *stage) settle() error {
	held, err := s.barrier()
	if err == nil && s.missing == "" {
		s.journal.Record(ledger.Entry{Evidence: &held})
	}
	return err
}

// catchUp waits until the operator has dealt with the steps so far.
func (s *stage) catchUp() error {
	if s.witness != nil || !s.occupiesControlSlot() {
		_, err := s.barrier()
		return err
	}
	// No control can follow without taking the name, so time has to do. Decoys get their window when they leave.
	period := s.pace.calm(s.limits().Window)
	if s.id.Need == session.Exits || s.id.Need == session.LargeInput {
		period = s.limits().Window
	}
	s.reach(s.excluded)
	s.awaitCalm(period, s.objects...)
	s.markCaughtUp()
	return nil
}

// barrier shows that the operator was sent the excluded objects, handled a later control, and came to rest.
func (s *stage) barrier() (ledger.Evidence, error) {
	held := ledger.Evidence{Check: s.id.Check, Watch: s.id.Watch}
	// What holds the control's name is gone once the control is there, so it is accounted for first.
	var displaced evidence.Reach
	if s.witness == nil {
		if s.occupiesControlSlot() {
			displaced = s.reach(func(h *history.History) []*history.Object {
				return slices.DeleteFunc(s.excluded(h), func(object *history.Object) bool { return object.Ref != s.kit.First.Ref })
			})
		}
		if err := s.createControl(fixture.Order{}); err != nil {
			return held, err
		}
	}

	var err error
	if s.kit.Watch.Passive {
		held.Reaction, err = s.awaitResumption(s.witness)
	} else {
		held.Reaction, err = s.awaitReaction(s.witness)
	}
	if err != nil {
		return held, err
	}
	reach := s.reach(s.excluded)
	s.reach(s.others)
	held.Delivered, held.Filtered = reach.Delivered+displaced.Delivered, reach.Filtered+displaced.Filtered

	s.awaitCalm(s.pace.calm(s.limits().Window), s.objects...)
	upTo := s.journal.Seq()
	s.await(func(h *history.History, _ time.Duration) string { return evidence.Recorded(h, upTo) })
	s.markCaughtUp()
	return held, context.Cause(s.ctx)
}

func (s *stage) reach(objects func(*history.History) []*history.Object) (reach evidence.Reach) {
	s.await(func(h *history.History, _ time.Duration) (missing string) {
		reach, missing = evidence.Reached(h, objects(h))
		return missing
	})
	return reach
}

// excluded lists the objects of the watch's kind that the stage answers for.
func (s *stage) excluded(h *history.History) []*history.Object {
	var objects []*history.Object
	if s.everyExcluded {
		for _, object := range h.Resource(s.kit.Resource.GroupResource()).Objects {
			// A check answers for its own decoys. The run's phases answer for all.
			isOwn := object.Copy == nil || s.id.Check == "" && object.Part == ledger.Self
			if isOwn && object.Creator == "" && object.Exists() && len(object.Latest().Matches) == 0 {
				objects = append(objects, object)
			}
		}
		return objects
	}
	for _, object := range s.objects {
		if known := h.Object(object.Ref); object.Copy != nil && object.Excluded && known.Copy.Token == object.Token {
			objects = append(objects, known)
		}
	}
	return objects
}

// others lists the stage's children and bystanders, where the operator watches their kind.
func (s *stage) others(h *history.History) []*history.Object {
	var objects []*history.Object
	watched := evidence.Watched(h, h.Operator)
	for _, object := range s.objects {
		if object.Copy == nil && slices.Contains(watched, object.GroupResource()) {
			objects = append(objects, h.Object(object.Ref))
		}
	}
	return objects
}

func (s *stage) awaitCalm(period time.Duration, objects ...*fixture.Object) {
	if s.missing == "" {
		// The period itself is no delay on the operator's part.
		s.giveUp(s.within(s.timeout()+period, s.calm(period, objects...)))
	}
}

func (r *run) calm(period time.Duration, objects ...*fixture.Object) history.Condition {
	return func(h *history.History, now time.Duration) string {
		var copies []*history.Copy
		for _, object := range objects {
			if object.Copy != nil {
				copies = append(copies, h.Copy(object.Token))
			}
		}
		missing := evidence.Calm(h, copies, r.pace.loops().Habits, now, period)
		if missing != "" {
			r.pace.reviewSoon(r.journal)
		}
		return missing
	}
}

// markCaughtUp ends the time in which the operator may still take an excluded object for a match.
func (s *stage) markCaughtUp() {
	for _, object := range s.objects {
		if object.Copy == nil || !object.Excluded || s.missing != "" {
			continue
		}
		if due := history.Read(s.journal, func(h *history.History) bool {
			c := h.Copy(object.Token)
			_, marked := c.Step(ledger.CaughtUp)
			return !marked && c.Self.Copy == c && slices.ContainsFunc(c.Self.Versions, func(v *history.Version) bool {
				return v.Seq > c.Seq && len(v.Matches) > 0
			})
		}); due {
			s.maker.Mark(ledger.CaughtUp, object)
		}
	}
}
