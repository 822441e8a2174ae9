package runner

import (
	"net/http"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// relatedChurn is a series in each of whose rounds related objects come and go, and pods are replaced.
type relatedChurn struct {
	*churn
	related *fixture.Related
	pods    *evictor

	toArrival, toEdit, toDeparture habit
	// needsEdit says that the operator looks at the objects only when something else wakes it.
	needsEdit bool
	// neverSettle says that they have once failed to reach the operator or to start, which is not waited for again.
	neverSettle bool
}

func (s *stage) churnRelated(control *fixture.Object) (err error) {
	c := &relatedChurn{churn: s.newChurn(control), related: s.factory.RelatedTo(control, s.isRead)}
	if c.pods, err = s.newEvictor(control, c.related); err != nil {
		return err
	}
	if s.missing == "" && c.describe() == "" {
		s.doesNotApply("%s lists and watches nothing that could come and go beside a control", s.env.Profile.Operator.Name)
		return nil
	}
	err = c.run(c.round, c.isEnough)
	if churned := c.describe(); churned != "" {
		s.journal.Remark(s.id.Check, ledger.Note, "what came and went: "+churned)
	}
	return err
}

func (c *relatedChurn) describe() string {
	churned := c.related.Kinds()
	if c.pods.active {
		churned = append(churned, "the control's own pods")
	}
	return english.WordSeries(churned, "and")
}

// isRead reports whether one of the operator's lists or watches covers such an object.
func (s *stage) isRead(ref ledger.Ref, labels map[string]string) bool {
	version := &history.Version{Version: &ledger.Version{Object: ref, Labels: labels}}
	return history.Read(s.journal, func(h *history.History) bool {
		return slices.ContainsFunc(h.Process(h.Operator).Views, func(view *history.View) bool {
			return view.Status == http.StatusOK && view.Object.GroupResource() == ref.GroupResource() && version.SelectedBy(view.Request)
		})
	})
}

// round ends with none of the objects left, so that all points of rest are alike.
func (c *relatedChurn) round() (goesOn bool, err error) {
	s := c.stage
	// The control need not work while it selects an object that it cannot use.
	s.faulted = c.control.Token
	s.factory.Mark(ledger.RelatedRound, c.control)
	arrived, err := c.arrive()
	if err != nil {
		return false, err
	}
	if err := c.depart(arrived); err != nil {
		return false, err
	}
	if c.describe() == "" {
		c.notExercised("no related object was accepted, and no evicted pod was replaced")
		return false, nil
	}
	// An operator may rightly give up on a control that has lost a pod, as on a failed job.
	if broken := s.wait.within(s.timeout(), isWorking(c.control)); broken != "" && c.refusedForSize() == "" {
		c.notExercised("after " + c.describe() + " came and went, " + broken)
		return false, nil
	}
	s.faulted = ""
	return true, nil
}

func (c *relatedChurn) arrive() ([]*fixture.Object, error) {
	began := c.stage.journal.Seq()
	arrived, err := c.related.Create(c.stage.ctx)
	if err != nil || len(arrived) == 0 {
		return nil, err
	}
	c.awaitSettled(arrived)
	if err := c.awaitAnswer(&c.toArrival, began); err != nil {
		return nil, err
	}
	switch {
	case c.needsEdit:
		err = c.wakeByEdit()
	case c.rounds == 1 && c.toArrival == ignores:
		err = c.tryEdit(arrived)
	}
	return arrived, err
}

func (c *relatedChurn) depart(arrived []*fixture.Object) error {
	s := c.stage
	began := s.journal.Seq()
	if err := concurrently.Each(arrived, func(object *fixture.Object) error { return c.related.Delete(s.ctx, object) }); err != nil {
		return err
	}
	if err := c.pods.replace(); err != nil {
		return err
	}
	c.awaitSettled(arrived)
	return c.awaitAnswer(&c.toDeparture, began)
}

// awaitSettled waits until the operator's watches have carried the objects, and the simulated node has started those that are pods.
func (c *relatedChurn) awaitSettled(objects []*fixture.Object) {
	s := c.stage
	podsRun := s.env.Profile.Cluster.Node == profile.SimulatedNode
	settled := func(h *history.History, _ time.Duration) string {
		var watched []*history.Object
		for _, object := range objects {
			known := h.Object(object.Ref)
			if podsRun && known.Exists() && known.Is("pods") && phaseOf(known) == corev1.PodPending {
				return stillOpen
			}
			if len(evidence.OpenWatches(h.Process(h.Operator), object.GroupResource())) > 0 {
				watched = append(watched, known)
			}
		}
		_, missing := evidence.Reached(h, watched)
		return missing
	}
	c.neverSettle = c.neverSettle || s.wait.within(s.lookout(), settled) != ""
}

// tryEdit finds out whether an operator that the objects did not wake takes note of them on its next pass.
// Only then do the rounds have an edit, or what grows with each edit would be found here too.
func (c *relatedChurn) tryEdit(arrived []*fixture.Object) error {
	s := c.stage
	began, wasIgnored := s.journal.Seq(), c.isIgnored
	if err := c.wakeByEdit(); err != nil {
		return err
	}
	s.wait.within(s.lookout(), isWorking(c.control))
	if !s.hasDoneAll(c.control) {
		s.awaitCalm(c.usualPause(), c.control)
	}
	c.needsEdit = history.Read(s.journal, func(h *history.History) bool {
		return slices.ContainsFunc(evidence.Responses(h, h.Copy(c.control.Token), began), func(w *history.Write) bool {
			return slices.ContainsFunc(arrived, func(object *fixture.Object) bool { return slices.Contains(w.Mentions, c.related.OwnToken(object)) })
		})
	})
	c.isIgnored = wasIgnored && !c.needsEdit
	return nil
}

func (c *relatedChurn) wakeByEdit() error {
	began, err := c.stage.factory.Edit(c.stage.ctx, ledger.Edit, c.control)
	if err != nil {
		return err
	}
	return c.awaitAnswer(&c.toEdit, began)
}
