package scenarios

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var coexist = []rounds.Scenario{
	{ID: "coexist/autoscaler", Says: "the replicas that an autoscaler sets are left alone", Run: autoscaled},
	{ID: "coexist/admission", Says: "it comes to rest although admission changes its pods", Run: injectedSidecar},
	{ID: "coexist/rollout-restart", Says: "`kubectl rollout restart` is not undone", Run: rolloutRestart},
}

// A child that no autoscaler targets is not tried: its replicas are the operator's to restore.
func autoscaled(s *rounds.Stage) {
	needsSeveralControls(s)
	scalings := func(control *fixture.Object) []fixture.Scaling {
		return s.Factory.Scalings(s.Members(control, anyMember), s.Members(control, rounds.IsChild))
	}
	if len(scalings(s.Watch.Model)) == 0 {
		s.Skip("no autoscaler among the sample's children and companions has a child to scale")
	}
	control := workingControl(s, fixture.Order{Alone: true})
	s.Must(concurrently.Each(scalings(control), func(scaling fixture.Scaling) error { return s.Factory.Scale(s.Ctx, scaling) }))
	provoke(s, control, fixture.Replicas)
}

// An operator may compare the stored pod template with the one that it sent.
func injectedSidecar(s *rounds.Stage) {
	needsInjector(s)
	control, wasChanged := admittedControl(s, fixture.Order{}, false)
	if !wasChanged {
		return
	}
	s.Factory.Mark(ledger.Inject, control)
	// Two passes tell a repeated write from a late stage.
	for range 2 {
		reconcileUnchanged(s, control)
	}
}

func needsInjector(s *rounds.Stage) {
	needsSeveralControls(s)
	if !slices.ContainsFunc(usualChildren(s), ledger.Ref.GetsSidecars) {
		s.Skip(s.Operator() + " makes no pod, and nothing with a pod template")
	}
	if s.Profile.Cluster.Provider != profile.Local {
		s.Skip("only the local provider's API server can reach the harness's webhook")
	}
}

// admittedControl makes one whose pods pass the harness's webhook.
func admittedControl(s *rounds.Stage, order fixture.Order, overrides bool) (control *fixture.Object, wasChanged bool) {
	var injector *fixture.Injector
	order.Alone, order.Prepare = true, func(control *fixture.Object) (err error) {
		injector, err = s.Factory.StartInjector(s.Ctx, control, overrides)
		return err
	}
	if control = s.CreateControl(order); control == nil {
		return nil, false
	}
	// An operator that keeps replacing its pods never gets to its working state, and that is for the rule to say.
	control.Excused = true
	s.Settle()
	s.AwaitWorking(control, s.Limits().Window)
	return control, injector.WasUsed()
}

// An operator may replace a pod template as a whole.
func rolloutRestart(s *rounds.Stage) {
	needsSeveralControls(s)
	if !slices.ContainsFunc(usualChildren(s), ledger.Ref.CanRollOut) {
		s.Skip(s.Operator() + " makes no Deployment, StatefulSet or DaemonSet")
	}
	control := workingControl(s, fixture.Order{Alone: true})
	workloads := s.Members(control, func(h *history.History, member *history.Object) bool {
		return rounds.IsChild(h, member) && member.CanRollOut()
	})
	s.Must(concurrently.Each(workloads, func(workload ledger.Ref) error { return s.Factory.RolloutRestart(s.Ctx, workload) }))
	provoke(s, control, ledger.PodTemplate)
}

// provoke gives an operator that does not watch its children reasons for a pass, but none to change that field of theirs.
func provoke(s *rounds.Stage, control *fixture.Object, field pointer.Pointer) {
	control.Excused = true
	s.Settle()
	sendResync(s, control)
	if editChanges(s, field) {
		s.Must(s.Factory.Annotate(s.Ctx, control))
	} else {
		s.Edit(control)
	}
	s.Until(rounds.AfterWindow)
}

// editChanges reports whether the edits of the model have changed a field of any child.
func editChanges(s *rounds.Stage, field pointer.Pointer) bool {
	return rounds.Read(s, func(h *history.History) bool {
		c := h.Copy(s.Watch.Model.Token)
		edit, edited := c.Step(ledger.Edit)
		return edited && slices.ContainsFunc(h.OwnWrites(c.Writes), func(w *history.Write) bool {
			changes := slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return change.Path.Within(field) })
			return w.Seq > edit.Entry.Began && w.Part == "" && (changes || w.Deletes() && w.Object.CanRollOut())
		})
	})
}
