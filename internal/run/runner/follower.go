package runner

import (
	"slices"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// follower is a control whose last input came after all of a stage's other steps, so that a reaction to it shows that the operator is past those.
type follower struct {
	control *fixture.Object
	// reaction is how long that took, or 0 until it is known.
	reaction time.Duration
}

// awaitFollower waits until the operator has handled a follower. It asks for as little new work as will do.
func (s *stage) awaitFollower() (err error) {
	if s.follower == nil {
		s.follower = s.answeredInput()
	}
	switch {
	case s.follower != nil:
	case s.mayShareFollower():
		return s.shareFollower()
	default:
		err = s.createControl(fixture.Order{})
	}
	switch {
	case err != nil || s.follower.reaction > 0:
	case s.watch.Spec.Passive:
		s.follower.reaction, err = s.awaitResumption(s.follower.control)
	default:
		s.follower.reaction, err = s.awaitReaction(s.follower.control)
	}
	return err
}

// answeredInput makes a follower of the control that the stage has just edited, if the operator answers that as in the rehearsal.
// That control may have been in its queue already, so this says nothing of an excluded object.
func (s *stage) answeredInput() *follower {
	control := s.edited
	s.edited = nil
	hasExcluded := slices.ContainsFunc(s.objects, func(object *fixture.Object) bool { return object.Copy == nil || object.Excluded })
	if control == nil || hasExcluded || s.usual.edit.Writes == 0 || len(s.dueToWork([]*fixture.Object{control})) == 0 {
		return nil
	}
	var answered *follower
	s.wait.within(max(firstNudge, s.calmPeriod()), func(h *history.History, _ time.Duration) string {
		c := h.Copy(control.Token)
		inputs := evidence.Inputs(c)
		edit := inputs[len(inputs)-1]
		reaction := evidence.Reaction(h, c, edit.Entry.Began)
		if reaction == nil || evidence.Sees(h, c.Self) != "" {
			return stillOpen
		}
		answered = &follower{control, max(time.Millisecond, reaction.At-edit.At)}
		return ""
	})
	return answered
}

// mayShareFollower is false where a control of the stage's own does more than follow.
func (s *stage) mayShareFollower() bool {
	return s.id.Check != "" && !s.isReplay && !s.needsCompany && s.missing == "" && !s.watch.Spec.Passive && !s.watch.Spec.Control.Fixed()
}

// sharedFollowers makes one control for all the stages of a watch that ask while the operator is still busy with the
// one before. So the slower an operator is, the fewer it gets.
type sharedFollowers struct {
	mu sync.Mutex
	// latest is under way or done. next has not been made yet, so it will follow any stage that asks now.
	latest, next *sharedFollower
}

// sharedFollower may be read once done is closed.
type sharedFollower struct {
	follower
	done    chan struct{}
	missing string
	err     error
}

// share returns the next follower. The first stage to ask for it is the one to fill it in.
func (all *sharedFollowers) share(fill func(*sharedFollower)) *sharedFollower {
	all.mu.Lock()
	isFirst := all.next == nil
	if isFirst {
		all.next = &sharedFollower{done: make(chan struct{})}
	}
	shared, before := all.next, all.latest
	all.mu.Unlock()

	if isFirst {
		if before != nil {
			<-before.done
		}
		all.mu.Lock()
		all.latest, all.next = shared, nil
		all.mu.Unlock()
		fill(shared)
		close(shared.done)
	}
	<-shared.done
	return shared
}

func (s *stage) shareFollower() error {
	shared := s.followers.share(func(f *sharedFollower) {
		// In a namespace of its own it gives no other control a reason for a pass.
		f.control, f.err = s.watch.Create(s.ctx, fixture.Order{Draft: s.watch.Spec.Control, Role: ledger.Control, Alone: true})
		if f.err == nil {
			f.reaction, f.err = s.awaitReaction(f.control)
			s.awaitWork(f.control)
			f.missing = s.missing
		}
	})
	if shared.err != nil {
		return shared.err
	}
	s.follower, s.objects = new(shared.follower), append(s.objects, shared.control)
	if s.missing == "" {
		s.giveUp(shared.missing)
	}
	return nil
}
