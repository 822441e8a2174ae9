package runner

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/reads"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// changeUnrelated leaves the changes until all checks have acted. A list across the cluster does not say whom it is for.
func (s *stage) changeUnrelated(control *fixture.Object) error {
	if len(s.watch.UnrelatedKinds(control)) == 0 {
		s.doesNotApply("it watches no kind of which handsoff can make an unrelated object")
		return nil
	}
	s.agenda.add(item{occasion: whenAlone, check: s.id.Check, watch: s.watch, control: control})
	return nil
}

// changeUnrelatedInTurn does what changeUnrelated has put off.
func (all *stages) changeUnrelatedInTurn() error {
	defer all.agenda.drop(whenAlone)
	for _, it := range all.agenda.itemsFor(whenAlone) {
		control := all.names.successorOf(it.control)
		if control == nil || all.wait.hopeless() {
			continue
		}
		if err := all.ofControl(it.control).changeUnrelatedNow(control); err != nil {
			return err
		}
	}
	return nil
}

// changeUnrelatedNow goes on for as long as each round draws a list. A round edits one object of each kind, and creates another.
func (s *stage) changeUnrelatedNow(control *fixture.Object) error {
	kinds := s.watch.UnrelatedKinds(control)
	create := func() ([]*fixture.Object, error) {
		made := make([]*fixture.Object, len(kinds))
		err := concurrently.Each(kinds, func(kind schema.GroupResource) (err error) {
			made[slices.Index(kinds, kind)], err = s.watch.CreateUnrelated(s.ctx, kind, control)
			return err
		})
		made = slices.DeleteFunc(made, func(object *fixture.Object) bool { return object == nil })
		// A kind that gave no unrelated object is not tried again.
		kinds = nil
		for _, object := range made {
			kinds, s.objects = append(kinds, object.GroupResource()), append(s.objects, object)
		}
		return made, err
	}
	latest, err := create()
	if err != nil || len(latest) == 0 {
		return err
	}
	s.reach(s.others)
	// A slow operator needs longer for the first list, and for all that it lists in one pass.
	patience := max(reads.Lull, s.calmPeriod())
	s.wait.within(s.lookout()+patience, noListFor(patience))

	for round := 0; round < reads.Rounds && s.missing == ""; round++ {
		s.factory.Mark(ledger.Unrelated, control)
		began := s.journal.Seq()
		if err := concurrently.Each(latest, func(object *fixture.Object) error { return s.factory.EditUnrelated(s.ctx, object) }); err != nil {
			return err
		}
		if latest, err = create(); err != nil {
			return err
		}
		s.reach(s.others)
		if s.wait.within(patience, listedAfter(began)) != "" {
			break
		}
		s.wait.within(patience, noListFor(s.calmPeriod()))
	}
	return nil
}

// lastList returns the zero View if the running process has made none.
func lastList(h *history.History) *history.View {
	for _, view := range slices.Backward(h.Process(h.Operator).Views) {
		if view.Verb == "list" {
			return view
		}
	}
	return &history.View{}
}

func listedAfter(seq int) history.Condition {
	return func(h *history.History, _ time.Duration) string {
		if lastList(h).Seq <= seq {
			return stillOpen
		}
		return ""
	}
}

func noListFor(period time.Duration) history.Condition {
	return func(h *history.History, now time.Duration) string {
		if now-lastList(h).At < period {
			return stillOpen
		}
		return ""
	}
}
