package scenarios

import (
	"slices"

	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// This file has the disturbances in which pods fail.

func unreadyPods(t *trial) {
	t.differences = t.children
	t.send(fixture.Order{}, func() {
		t.strike()
		setFailing(t.Stage, podsOf(t.Stage, t.control), true)
		t.Settle()
	})
	t.failAfterEdit()
	setFailing(t.Stage, podsOf(t.Stage, t.control), false)
}

func (t *trial) failAfterEdit() {
	t.Settle()
	setFailing(t.Stage, podsOf(t.Stage, t.control), true)
	t.Settle()
	t.Sleep("the operator to see its pods fail", t.Limits().Window)
}

// editTakenBack leaves the pods failing, as a bad image would. The edit of an operator that waits for them can then never be corrected.
func editTakenBack(t *trial) {
	t.differences = func(h *history.History) (differences []ledger.Difference) {
		reference := t.undisturbed()[0]
		for _, difference := range deep.Stale(reference.After, reference.Before, t.look(h).After) {
			// What is only left over is for deep/fields.
			if difference.Op == ledger.Replace {
				difference.Excuse = "it may wait for its pods on purpose"
				differences = append(differences, difference)
			}
		}
		return differences
	}
	t.send(fixture.Order{}, t.strike)
	t.failAfterEdit()
	t.Must(t.Factory.UndoEdits(t.Ctx, t.control))
}

// failedJobs compares only if each Job tries again. After one that has failed for good, any end state can be right.
func failedJobs(t *trial) {
	t.differences = func(*history.History) []ledger.Difference { return nil }
	var namespace []ledger.Ref
	t.send(fixture.Order{Alone: true, Prepare: func(control *fixture.Object) error {
		if !control.OwnsNamespace {
			return nil
		}
		t.strike()
		namespace = []ledger.Ref{{Resource: "namespaces", Name: control.Namespace}}
		return t.Factory.SetFailing(t.Ctx, namespace[0], true)
	}}, func() {})
	t.Settle()
	t.Sleep("the operator to see its pods fail", t.Limits().Window)

	hasEnded := func(job ledger.Ref) bool {
		stored := t.Factory.Observer.Stored(job)
		if stored == nil {
			return true
		}
		result, err := status.Compute(stored)
		return err != nil || result.Status == status.FailedStatus
	}
	wasDeleted := slices.ContainsFunc(rounds.Read(t.Stage, t.look).Way, (*history.Write).Deletes)
	if !wasDeleted && !slices.ContainsFunc(jobsOf(t.Stage, t.control), hasEnded) {
		t.differences = t.children
	}
	setFailing(t.Stage, namespace, false)
}

func jobsOf(s *rounds.Stage, control *fixture.Object) []ledger.Ref {
	return s.Members(control, func(h *history.History, member *history.Object) bool {
		return member.Is("jobs.batch") && rounds.IsChild(h, member)
	})
}
