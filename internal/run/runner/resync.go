package runner

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// resync has the operator take one more pass over a control at rest, and waits until that is over.
func (s *stage) resync(control *fixture.Object) error {
	if err := s.resyncByEvent(control); err != nil || !s.mayDropResync(control) {
		return err
	}
	s.awaitStillness(control)
	began := s.journal.Seq()
	if err := s.passOverNewVersion(control, s.catchUpApart); err != nil {
		return err
	}
	return s.compareIfChanged(control, began)
}

func (s *stage) resyncByEvent(control *fixture.Object) error {
	s.awaitStillness(control)
	began := s.journal.Seq()
	if !s.sendResync(control) && s.isWatched(control) {
		// The recorder can repeat only an event, and the control came in a list.
		if err := s.factory.Touch(s.ctx, control); err != nil {
			return err
		}
		s.awaitDelivery(control)
		s.awaitStillness(control)
		began = s.journal.Seq()
		s.sendResync(control)
	}
	if err := s.catchUpApart(); err != nil {
		return err
	}
	return s.compareIfChanged(control, began)
}

// mayDropResync is false only for client-go, whose informers are known to pass on a repeated event.
// Those of fabric8 and of the JavaScript client drop it, and nothing on the wire shows that.
func (s *stage) mayDropResync(control *fixture.Object) bool {
	return s.missing == "" && history.Read(s.journal, func(h *history.History) bool {
		return slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Verb == "watch" && view.Object.GroupResource() == control.GroupResource() && !view.ClientGo
		})
	})
}

// passOverNewVersion brings about a pass with an event that no client drops, and notes whether the operator copied its resourceVersion.
func (s *stage) passOverNewVersion(control *fixture.Object, catchUp func() error) error {
	before := s.factory.Numbers(s.membersOf(control, anyMember))
	resourceVersion, err := s.factory.NewVersion(s.ctx, control)
	if err != nil {
		return err
	}
	s.awaitDelivery(control)
	if err := catchUp(); err != nil {
		return err
	}
	s.awaitStillness(control)
	if !before.Has(resourceVersion) && s.factory.Numbers(s.membersOf(control, anyMember)).Has(resourceVersion) {
		s.factory.Mark(ledger.VersionCopied, control)
	}
	return nil
}

// compareIfChanged follows a pass that changed something with one more later control, and no resync.
// That shows whether the later control was the cause, as for an operator that counts its matches.
func (s *stage) compareIfChanged(control *fixture.Object, began int) error {
	changed := history.Read(s.journal, func(h *history.History) bool {
		return slices.ContainsFunc(evidence.Responses(h, h.Copy(control.Token), began), (*history.Write).Alters)
	})
	if !changed {
		return nil
	}
	s.awaitStillness(control)
	s.factory.Mark(ledger.Compare, control)
	return s.catchUpApart()
}

// catchUpApart is catchUp by way of a control in another namespace, which gives the stage's own no reason for a pass.
func (s *stage) catchUpApart() error {
	if s.missing != "" {
		return nil
	}
	s.follower = nil
	if !s.holdsControlName() && !s.mayShareFollower() {
		control, err := s.addControl(fixture.Order{Alone: true})
		if err != nil {
			return err
		}
		s.follower = &follower{control: control}
	}
	return s.catchUp()
}

// awaitStillness lets a rollout end, and a timestamp in whole seconds grow old. What keeps changing is for the rules to judge.
func (s *stage) awaitStillness(control *fixture.Object) {
	if s.missing != "" {
		return
	}
	s.wait.within(s.lookout()+loops.SlowRound, func(h *history.History, now time.Duration) string {
		for _, member := range h.Copy(control.Token).Members {
			if latest := member.Latest(); latest != nil && now-latest.At < loops.SlowRound {
				return stillOpen
			}
		}
		return ""
	})
}

// isWatched is false for an operator that only lists the control's kind.
func (s *stage) isWatched(control *fixture.Object) bool {
	return s.missing == "" && history.Read(s.journal, func(h *history.History) bool {
		return slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Verb == "watch" && view.Object.GroupResource() == control.GroupResource()
		})
	})
}

// sendResync has the control, its companions and its children sent once more, and reports whether the control was.
func (s *stage) sendResync(control *fixture.Object) (sent bool) {
	if s.missing != "" {
		return false
	}
	if s.isWatched(control) {
		// The watch may be between its end and its renewal.
		s.wait.within(s.lookout(), func(h *history.History, _ time.Duration) string {
			if len(evidence.OpenWatches(h.Process(h.Operator), control.GroupResource())) == 0 {
				return stillOpen
			}
			return ""
		})
	}
	began := s.journal.Seq()
	s.factory.Mark(ledger.Resync, control)
	orders := history.Read(s.journal, func(h *history.History) map[*history.View]recorder.Resync {
		return resyncOrders(h, h.Copy(control.Token))
	})
	for _, order := range orders {
		s.env.Resync(order)
	}
	s.await(func(h *history.History, _ time.Duration) string {
		for view := range orders {
			objects, done := view.ResyncAfter(began)
			if !done && view.Open() {
				return fmt.Sprintf("%s did not read a resync from its watch of %s", h.Operator, view.Object.GroupResource())
			}
			sent = sent || slices.Contains(objects, h.Object(control.Ref))
		}
		return ""
	})
	return sent
}

// resyncOrders has one for each watch that may carry one of the copy's objects. A child that other copies share would wake those too.
func resyncOrders(h *history.History, c *history.Copy) map[*history.View]recorder.Resync {
	orders := map[*history.View]recorder.Resync{}
	for _, member := range c.Members {
		if !member.Exists() || member.Shared && member != c.Self || member.IsLease() {
			continue
		}
		for _, view := range evidence.OpenWatches(h.Process(h.Operator), member.GroupResource()) {
			name := types.NamespacedName{Namespace: member.Namespace, Name: member.Name}
			orders[view] = recorder.Resync{Watch: view.Seq, Objects: append(orders[view].Objects, name)}
		}
	}
	return orders
}
