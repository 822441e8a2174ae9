package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

func (s *stage) limits() policy.Pace { return s.env.Profile.Policy.Pace(s.id.Watch) }

// calmPeriod is how long the operator must leave an object alone to count as done with it.
func (s *stage) calmPeriod() time.Duration { return s.wait.pace.calm(s.limits().Window) }

// lookout is the time from which the rests between the stages of one reaction are derived.
func (s *stage) lookout() time.Duration { return min(s.limits().Window, maxLookout) }

// longestInQueue is how long work may wait behind other objects: not much longer than anything else has.
func (s *stage) longestInQueue() time.Duration {
	return max(s.lookout(), pauseFactor*s.wait.pace.quantile(0.9))
}

// timeout is how long one piece of evidence may take.
func (s *stage) timeout() time.Duration {
	_, gaveUp := s.wait.gaveUp.Load(s.id.Watch)
	if gaveUp && s.id.Check != "" {
		return briefWait
	}
	timeout := s.limits().Timeout
	return timeout + min(history.Read(s.journal, s.wait.longestBacklog), maxBacklogTimeouts*timeout)
}

// await waits for a piece of evidence. Once one is missing, the stage waits for no other.
func (s *stage) await(condition history.Condition) bool {
	if s.missing == "" {
		s.giveUp(s.wait.within(s.timeout(), condition))
	}
	return s.missing == ""
}

func (s *stage) giveUp(missing string) {
	s.missing = missing
	if missing == "" || s.screening || s.ctx.Err() != nil {
		return
	}
	s.wait.gaveUp.Store(s.id.Watch, true)
	if s.id.Check == "" {
		s.wait.gaveUpOnRun.Store(true)
		first, rest, _ := strings.Cut(missing, "\n")
		missing = strings.TrimSpace(first + " (" + s.when + ")\n" + rest)
	}
	s.journal.Remark(s.id.Check, ledger.Missing, missing)
}

// lacks is giveUp for evidence whose absence says nothing of the other checks', which keep their full time.
func (s *stage) lacks(missing string) {
	s.missing = missing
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
	if s.follower != nil || !s.holdsControlName() {
		_, err := s.barrier()
		return err
	}
	s.catchUpByTime()
	return nil
}

// catchUpWith is catchUp for a control that is no follower, and that more steps will follow on.
func (s *stage) catchUpWith(control *fixture.Object) error {
	s.awaitDelivery(control)
	err := s.catchUp()
	s.follower = nil
	return err
}

// barrier shows that the operator was sent the excluded objects, handled a later control, and came to rest.
func (s *stage) barrier() (ledger.Evidence, error) {
	held := ledger.Evidence{Check: s.id.Check, Watch: s.id.Watch}
	var displaced evidence.Reach
	if s.follower == nil {
		displaced = s.reachDisplaced()
	}
	if err := s.awaitFollower(); err != nil {
		return held, err
	}
	held.Reaction = s.follower.reaction
	reach := s.reach(s.excluded)
	s.reach(s.others)
	held.Delivered, held.Filtered = reach.Delivered+displaced.Delivered, reach.Filtered+displaced.Filtered

	s.awaitDone(s.objects...)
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
		for _, object := range h.Resource(s.watch.Resource.GroupResource()).Objects {
			// A check answers for its own decoys. The run's phases answer for all.
			isOwn := object.Copy == nil || s.id.Check == "" && object.Part == ledger.Self
			if isOwn && object.Creator == "" && object.Exists() && len(object.Latest().Matches) == 0 {
				objects = append(objects, object)
			}
		}
		return objects
	}
	for _, object := range s.objects {
		known := h.Object(object.Ref)
		if object.Copy != nil && object.Excluded && known.Copy.Token == object.Token {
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
		s.giveUp(s.wait.within(s.timeout()+period, s.wait.calm(period, objects...)))
	}
}

// markCaughtUp ends the time in which the operator may still take an excluded object for a match.
func (s *stage) markCaughtUp() {
	for _, object := range s.objects {
		if object.Copy == nil || !object.Excluded || s.missing != "" {
			continue
		}
		due := history.Read(s.journal, func(h *history.History) bool {
			c := h.Copy(object.Token)
			_, marked := c.Step(ledger.CaughtUp)
			return !marked && c.Self.Copy == c && slices.ContainsFunc(c.Self.Versions, func(v *history.Version) bool {
				return v.Seq > c.Seq && len(v.Matches) > 0
			})
		})
		if due {
			s.factory.Mark(ledger.CaughtUp, object)
		}
	}
}
