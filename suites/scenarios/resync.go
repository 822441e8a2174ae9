package scenarios

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var resync = []rounds.Scenario{
	{ID: "resync/unchanged", Says: "another pass over an unchanged object writes nothing", Run: resyncs},
}

// resyncPasses tells a repeated write from work that was still to do, also if another writer gets in during one.
const resyncPasses = 4

func resyncs(s *rounds.Stage) {
	needsWrites(s)
	control := workingControl(s, fixture.Order{})
	for range resyncPasses {
		reconcileUnchanged(s, control)
	}
}

// reconcileUnchanged has the operator take another pass over a control, as an informer's resync does.
func reconcileUnchanged(s *rounds.Stage, control *fixture.Object) {
	letTimestampsAge(s, control)
	if !sendResync(s, control) && hasWatch(s, control, func(*history.View) bool { return true }) {
		// The recorder can repeat only an event, and the control came in a list.
		s.Must(s.Factory.Touch(s.Ctx, control))
		s.Settle()
		letTimestampsAge(s, control)
		sendResync(s, control)
	}
	s.Settle()

	// The informers of fabric8 and of the JavaScript client drop a repeated event, and nothing on the wire shows that.
	if hasWatch(s, control, func(watch *history.View) bool { return !watch.ClientGo }) {
		letTimestampsAge(s, control)
		before := s.Factory.Numbers(s.Members(control, anyMember))
		resourceVersion, err := s.Factory.NewVersion(s.Ctx, control)
		s.Must(err)
		s.Settle()
		if !before.Has(resourceVersion) && s.Factory.Numbers(s.Members(control, anyMember)).Has(resourceVersion) {
			s.Factory.Mark(ledger.VersionCopied, control)
		}
	}
}

// letTimestampsAge makes a timestamp in whole seconds differ at the next pass.
func letTimestampsAge(s *rounds.Stage, control *fixture.Object) {
	written := rounds.Read(s, func(h *history.History) history.Moment {
		var last history.Moment
		for _, w := range h.OwnWrites(h.Copy(control.Token).Writes) {
			if w.Alters() {
				last = w.Answered
			}
		}
		return last
	})
	s.Sleep("a timestamp's second to pass", written.At+repetition.SlowReply-s.Journal.Now())
}

func hasWatch(s *rounds.Stage, control *fixture.Object, chosen func(*history.View) bool) bool {
	return rounds.Read(s, func(h *history.History) bool {
		return slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Verb == "watch" && view.Object.GroupResource() == control.GroupResource() && chosen(view)
		})
	})
}

// sendResync has the recorder send a control, its companions and its children once more, and reports whether the control was sent.
func sendResync(s *rounds.Stage, control *fixture.Object) (sent bool) {
	s.Factory.Mark(ledger.Resync, control)
	orders := rounds.Read(s, func(h *history.History) map[*history.View]recorder.Resync {
		return resyncOrders(h, h.Copy(control.Token))
	})
	for watch, order := range orders {
		objects := giveOrder(s, watch, order)
		sent = sent || slices.ContainsFunc(objects, func(object *history.Object) bool { return object.Ref == control.Ref })
	}
	return sent
}

// giveOrder returns once the recorder has carried it out on a watch, with the objects that it has sent again.
func giveOrder(s *rounds.Stage, watch *history.View, order recorder.Resync) (sent []*history.Object) {
	began := s.Journal.Seq()
	order.Watch = watch.Seq
	s.Resync(order)
	s.Within(s.Operator()+" to read from its watch of "+watch.Object.GroupResource().String(), s.Limits().Timeout, func(*history.History) bool {
		var isDone bool
		sent, isDone = watch.ResyncAfter(began)
		return isDone || !watch.Open()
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
			orders[view] = recorder.Resync{Objects: append(orders[view].Objects, name)}
		}
	}
	return orders
}
