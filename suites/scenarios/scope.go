package scenarios

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var scope = []rounds.Scenario{
	{ID: "scope/preexisting", Says: "objects outside the filter that predate the operator are never written", Run: preexistingDecoys, Seeds: true},
	{ID: "scope/created", Says: "objects created outside the filter are never written", Run: createdDecoys},
	{ID: "scope/updated", Says: "objects outside the filter are not written when they change", Run: updatedDecoys},
	{ID: "scope/deleted", Says: "objects outside the filter are not written when they are deleted", Run: deletedDecoys},
	{ID: "scope/children", Says: "a child's events cause no write to it, or to its owner outside the filter", Run: childrenOfDecoys},
	{ID: "scope/unmatched", Says: "an object that stops matching is left alone, but for removing the operator's own marks", Run: formerMatch},
	{ID: "scope/restart", Says: "objects outside the filter are not written after a restart", Run: decoysAtRestart},
	{ID: "scope/bystanders", Says: "objects that belong to others are never written", Run: bystanders, Seeds: true},
}

// The first list often takes another path than later events.
func preexistingDecoys(s *rounds.Stage) {
	s.Until(rounds.Seeding)
	needsLastingDecoys(s)
	drafts := lastingDecoys(s)
	// Before the start, a fixed name is free for one decoy.
	if i := slices.IndexFunc(s.Watch.Decoys, profile.Draft.Fixed); i >= 0 && !s.KeepsItsName(s.Watch.Decoys[i]) {
		drafts = append(drafts, s.Watch.Decoys[i])
	}
	createDecoys(s, drafts)
	s.Until(rounds.Ending)
}

func createdDecoys(s *rounds.Stage) {
	withDecoys(s, func([]*fixture.Object) {})
	createControlAmongDecoys(s)
	s.Settle()

	// With nothing else going on, even a child that has no owner and names nobody is known to be a decoy's.
	s.Until(rounds.OnlyDecoys)
	CreateLastingDecoys(s)
	s.SettleUnprobed()
}

// An operator may filter only one of the two kinds of edit.
func updatedDecoys(s *rounds.Stage) {
	withDecoys(s, func(decoys []*fixture.Object) {
		s.Edit(decoys...)
		s.Each(decoys, s.Factory.Annotate)
		s.Settle()
	})
}

func deletedDecoys(s *rounds.Stage) {
	withDecoys(s, func(decoys []*fixture.Object) {
		s.Each(decoys, s.Factory.BeginDeleting)
		s.Settle()
		s.Delete(decoys...)
		s.Settle()
	})
}

// The way from a child's event to its owner passes no filter on the owner.
func childrenOfDecoys(s *rounds.Stage) {
	withDecoys(s, func(decoys []*fixture.Object) {
		var children []*fixture.Object
		for _, decoy := range decoys {
			// One decoy for each clause keeps the fixture small.
			if decoy.Draft.Plainest || len(decoys) == 1 {
				planted, err := s.Watch.PlantChildren(s.Ctx, decoy, s.Watch.Model)
				s.Must(err)
				children = append(children, planted...)
			}
		}
		s.Objects = append(s.Objects, children...)
		s.Edit(children...)
		s.Settle()
		s.Delete(children...)
		s.Settle()
	})
}

// An operator may remember an object, and so not filter it again. A side path, such as a health check, may have no filter at all.
func formerMatch(s *rounds.Stage) {
	withExits(s, func(controls []*fixture.Object, leave func()) {
		leave()
		s.Edit(controls...)
		s.Settle()
		var pods []ledger.Ref
		for _, control := range controls {
			pods = append(pods, podsOf(s, control)...)
		}
		if len(pods) > 0 {
			setFailing(s, pods, true)
			s.Settle()
		}
	})
}

func decoysAtRestart(s *rounds.Stage) {
	needsLastingDecoys(s)
	CreateLastingDecoys(s)
	s.Until(rounds.Ending)
}

// bystandersEdited is how many get a change. The rest only stand by.
const bystandersEdited = 3

// This check also answers for every write that leads back to no copy of the sample.
func bystanders(s *rounds.Stage) {
	s.Until(rounds.Seeding)
	loaded, err := s.Factory.Bystanders(s.Ctx, s.Check)
	s.Must(err)

	s.Until(rounds.Acting)
	pods := slices.DeleteFunc(slices.Clone(loaded), func(object *fixture.Object) bool { return !object.Is("pods") })
	pods = pods[:min(len(pods), bystandersEdited)]
	s.Each(pods, s.Factory.Annotate)
	s.Objects = slices.Concat(s.Objects, rounds.Read(s, func(h *history.History) (excluded []*fixture.Object) {
		for _, object := range h.Resource(s.Watch.Resource.GroupResource()).Objects {
			if object.Copy == nil && object.Creator == "" && object.Exists() && !object.Latest().IsMatch() {
				excluded = append(excluded, &fixture.Object{Ref: object.Ref})
			}
		}
		return excluded
	}))
	s.Until(rounds.Ending)
}
