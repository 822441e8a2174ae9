package scenarios

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var reads = []rounds.Scenario{
	{ID: "reads/lists", Says: "changes to unrelated objects draw no uncached lists", Run: unrelatedChanges},
}

// Each round edits one unrelated object of each kind that the operator watches, and creates another, for as long as that draws a list.
func unrelatedChanges(s *rounds.Stage) {
	control := workingControl(s, fixture.Order{})
	kinds := s.Watch.UnrelatedKinds(control)
	if len(kinds) == 0 {
		s.Skip("it watches no kind of which handsoff can make an unrelated object")
	}
	var latest []*fixture.Object
	create := func() {
		tried := kinds
		latest, kinds = nil, nil
		for _, kind := range tried {
			made, err := s.Watch.CreateUnrelated(s.Ctx, kind, control)
			// A kind that gave no unrelated object is not tried again.
			if s.Must(err); made != nil {
				latest, kinds, s.Objects = append(latest, made), append(kinds, kind), append(s.Objects, made)
			}
		}
	}
	create()
	// A list across the cluster does not say whom it is for.
	s.Alone()
	for round := 0; round < ledger.UnrelatedRounds && len(latest) > 0; round++ {
		began := s.Journal.Seq()
		s.Factory.Mark(ledger.Unrelated, control)
		s.Each(latest, s.Factory.EditUnrelated)
		create()
		s.SettleUnprobed()
		hasListed := rounds.Read(s, func(h *history.History) bool {
			return slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool { return view.Verb == "list" && view.Seq > began })
		})
		if !hasListed {
			return
		}
	}
}
