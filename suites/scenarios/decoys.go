package scenarios

import (
	"context"
	"maps"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

func createDecoys(s *rounds.Stage, drafts []profile.Draft) []*fixture.Object {
	var orders []fixture.Order
	for _, draft := range drafts {
		orders = append(orders, fixture.Order{Draft: draft, Role: ledger.Decoy})
	}
	return s.Create(orders...)
}

// lastingDecoys can all exist at once, and stay to the end of the run. One with a fixed name cannot.
func lastingDecoys(s *rounds.Stage) []profile.Draft {
	return slices.DeleteFunc(slices.Clone(s.Watch.Decoys), profile.Draft.Fixed)
}

// CreateLastingDecoys is also a step of the checks that users write.
func CreateLastingDecoys(s *rounds.Stage) { createDecoys(s, lastingDecoys(s)) }

func needsLastingDecoys(s *rounds.Stage) {
	needsFilter(s)
	switch lasting := len(lastingDecoys(s)); {
	case lasting == 0:
		s.Skip("every decoy needs a fixed name, which it cannot keep")
	case lasting < len(s.Watch.Decoys):
		s.Remark(ledger.Note, "decoys with a fixed name cannot stay, so the other checks try them")
	}
}

// withDecoys makes the lasting decoys and then each of the others, and takes the steps once they are at rest.
func withDecoys(s *rounds.Stage, steps func(decoys []*fixture.Object)) {
	needsFilter(s)
	groups := [][]profile.Draft{lastingDecoys(s)}
	for _, draft := range s.Watch.Decoys {
		if s.KeepsItsName(draft) {
			s.Remark(ledger.Note, "some decoys are left out, as "+profile.NamespaceKeepsItsName)
		} else if draft.Fixed() {
			groups = append(groups, []profile.Draft{draft})
		}
	}
	groups = slices.DeleteFunc(groups, func(drafts []profile.Draft) bool { return len(drafts) == 0 })
	if len(groups) == 0 {
		s.Skip(profile.NamespaceKeepsItsName)
	}
	for _, drafts := range groups {
		decoys := createDecoys(s, drafts)
		s.Settle()
		steps(decoys)
	}
}

// createControlAmongDecoys is for an operator that lists a match's namespace, and forgets its filter there.
func createControlAmongDecoys(s *rounds.Stage) *fixture.Object {
	var namespace string
	for _, draft := range s.Watch.DecoysBeside() {
		if namespace == "" {
			namespace = s.Factory.Tokens.Next()
		}
		s.Create(fixture.Order{Draft: draft, Role: ledger.Decoy, Beside: namespace})
	}
	return s.CreateControl(fixture.Order{Beside: namespace})
}

// withExits makes a control for each way out of the filter, and takes the steps once they work. leave takes them out.
func withExits(s *rounds.Stage, steps func(controls []*fixture.Object, leave func())) {
	needsFilter(s)
	exits := s.Watch.Exits
	if len(exits) == 0 {
		s.Skip("nothing that the filter looks at can change on a stored object")
	}
	atOnce := len(exits)
	if s.Watch.HasFixedName() {
		atOnce = 1
	}
	for exits := range slices.Chunk(exits, atOnce) {
		var controls []*fixture.Object
		for _, exit := range exits {
			controls = append(controls, s.CreateControl(fixture.Order{Alone: relabelsNamespace(s, exit)}))
		}
		s.Settle()
		drawWork(s, controls...)
		steps(controls, func() {
			s.Each(controls, func(ctx context.Context, control *fixture.Object) error {
				return s.Watch.Unmatch(ctx, control, exits[slices.Index(controls, control)])
			})
			s.Settle()
		})
	}
}

// relabelsNamespace reports whether a way out of the filter would take a control's neighbours along.
func relabelsNamespace(s *rounds.Stage, exit profile.Draft) bool {
	return !maps.Equal(exit.NamespaceLabels, s.Watch.Spec.Control.NamespaceLabels)
}
