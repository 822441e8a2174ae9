package scenarios

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// The earlier release is gone before the operator is installed, so it can spoil nothing for the other checks.
var upgrade = []rounds.Scenario{
	{ID: "upgrade/decoys", Says: "objects outside the filter are not written after an upgrade", Run: inheritedDecoys, Seeds: true},
	{ID: "upgrade/workloads", Says: "an upgrade rolls and replaces no workload", Run: inheritedWorkloads, Seeds: true},
}

// The new release may have a wider filter, or a migration that has none.
func inheritedDecoys(s *rounds.Stage) {
	needsEarlierRelease(s)
	if len(s.Watch.Spec.Decoys) == 0 {
		s.Skip("the watch has no filter, so there are no decoys")
	}
	underEarlierRelease(s, func() []*fixture.Object {
		if len(createDecoys(s, s.Watch.Decoys)) == 0 {
			s.Skip("every decoy needs a fixed name, or is refused under the earlier release")
		}
		return []*fixture.Object{createControlAmongDecoys(s)}
	})
	s.Until(rounds.Ending)
}

// One control is edited after the upgrade. The other gets no input, so that even a late roll of it is the upgrade's.
func inheritedWorkloads(s *rounds.Stage) {
	needsEarlierRelease(s)
	needsWrites(s)
	controls := underEarlierRelease(s, func() []*fixture.Object { return s.Create(fixture.Order{Alone: true}, fixture.Order{Alone: true}) })
	if rounds.Read(s, func(h *history.History) bool { return len(evidence.Workloads(h, h.Copy(controls[0].Token))) == 0 }) {
		s.Skip("under the earlier release a control has no Deployment, StatefulSet, DaemonSet or pod")
	}

	s.Until(rounds.Acting)
	for _, control := range controls {
		if broken := s.AwaitWorking(control, s.Limits().Timeout); broken != "" {
			s.GiveUp("after the upgrade, " + broken)
		}
	}
	edited, began := controls[0], s.Journal.Seq()
	edited.Excused = false
	s.Edit(edited)
	if s.Settle(); s.Watch.AnswersEdits() && len(answersAfter(s, edited, began)) == 0 {
		s.GiveUp(fmt.Sprintf("after the upgrade, %s changed nothing for an edit of %s, which the earlier release had handled", s.Operator(), edited.Path()))
	}
	s.Until(rounds.Ending)
}

func needsEarlierRelease(s *rounds.Stage) {
	if s.Profile.Operator.UpgradeFrom == nil {
		s.Skip("the profile names no earlier release under `operator.upgradeFrom`")
	}
	if s.Watch.HasFixedName() {
		s.Skip(profile.NoUpgradeUnderFixedName)
	}
}

// underEarlierRelease has that bring some controls to rest, and returns them once the operator is installed.
func underEarlierRelease(s *rounds.Stage, create func() (controls []*fixture.Object)) []*fixture.Object {
	s.Until(rounds.Earlier)
	e, current := earlierRelease{s, s.Profile.Operator.UpgradeFrom.Name}, s.Watch
	e.require(func(h *history.History) string {
		if h.Process(h.Operator).Requests == 0 {
			return h.Operator + " made no request through the recorder"
		}
		return ""
	})
	watch, err := s.Factory.WatchBeforeUpgrade(s.Ctx, current.Index)
	if err != nil {
		e.giveUp(err.Error(), meta.IsNoMatchError(err))
	}
	s.Watch = &rounds.Watch{Watch: watch}
	controls := create()
	e.bringToRest(controls)
	for _, control := range controls {
		control.Excused = true
		s.Factory.Mark(ledger.HandOver, control)
	}

	s.Watch = current
	s.Until(rounds.Seeding)
	for _, object := range s.Objects {
		current.Adopt(object)
	}
	return controls
}

type earlierRelease struct {
	*rounds.Stage
	name string
}

func (e earlierRelease) bringToRest(controls []*fixture.Object) {
	ofEach := func(missing func(*history.History, *history.Copy) string) func(*history.History) string {
		return func(h *history.History) (first string) {
			for _, control := range controls {
				first = cmp.Or(first, missing(h, h.Copy(control.Token)))
			}
			return first
		}
	}
	e.require(ofEach(func(h *history.History, c *history.Copy) string { return evidence.Sees(h, c.Self) }))
	if e.Watch.Spec.Passive {
		return
	}
	answered := ofEach(func(h *history.History, c *history.Copy) string {
		if evidence.Reaction(h, c, c.Seq) == nil {
			return evidence.Ignored(h, c)
		}
		return ""
	})
	if !e.Await(e.name+"'s first write", e.Limits().Window, func(h *history.History) bool { return answered(h.OfEarlierRelease()) == "" }) {
		// It may ignore a creation.
		e.Must(e.Watch.ChooseEditorOn(e.Ctx, controls[0]))
		e.Edit(controls...)
	}
	e.require(answered)
	e.require(ofEach(evidence.Working))
	// Work that it has yet to do would be taken for the upgrade's.
	e.Settle()
	e.Sleep("later stages of "+e.name+"'s work", e.Limits().Window)
	e.require(ofEach(evidence.Working))
}

// require gives a condition the earlier release as its operator.
func (e earlierRelease) require(missing func(*history.History) string) {
	var text string
	var unwatched bool
	e.Await(e.name+" to do its work", e.Limits().Timeout, func(h *history.History) bool {
		earlier := h.OfEarlierRelease()
		if text = evidence.Exited(earlier, e.name); text != "" {
			return true
		}
		unwatched = e.Watch.Resource.Resource != "" && !slices.ContainsFunc(earlier.Process(e.name).Views, func(view *history.View) bool {
			return view.Object.GroupResource() == e.Watch.Resource.GroupResource()
		})
		if text = missing(earlier); text != "" {
			text += shielded(h) + e.LogTail(e.name)
		}
		return text == ""
	})
	if text != "" {
		e.giveUp(text, unwatched)
	}
}

// giveUp passes over a watch that only the new release has, if the earlier one has worked on another.
func (e earlierRelease) giveUp(missing string, unwatched bool) {
	e.Until(rounds.Seeding)
	isHandedOver := func(c *history.Copy) bool {
		_, handedOver := c.Step(ledger.HandOver)
		return handedOver
	}
	if unwatched && rounds.Read(e.Stage, func(h *history.History) bool { return slices.ContainsFunc(h.Copies, isHandedOver) }) {
		e.Skip("the earlier release does not watch this kind")
	}
	e.GiveUp("under " + e.name + ", " + missing)
}

// shielded continues a message with the first write that the recorder kept from someone else's object.
func shielded(h *history.History) string {
	for _, w := range h.Writes {
		if w.Operator == h.EarlierRelease && w.Response.Injected {
			return fmt.Sprintf("\nthe recorder refused its write to %s %s, which belongs to someone else; `allow` can permit that",
				h.Kind(w.Object), w.Object.Path())
		}
	}
	return ""
}
