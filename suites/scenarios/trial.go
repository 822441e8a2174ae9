package scenarios

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// This file has what the scenarios share that give unusual inputs, and compare states.

// surviving takes steps that may bring the operator down. If it does exit, they are taken again alone, to show whether they are why.
func surviving(s *rounds.Stage, steps func()) {
	began := s.Journal.Seq()
	if !s.Try(began, steps) {
		s.Alone()
		s.Try(began, steps)
	}
}

func stateOf(s *rounds.Stage, h *history.History, control *fixture.Object) deep.State {
	return deep.StateOf(h, h.Copy(control.Token), s.Factory.Observer.Stored)
}

func stateNow(s *rounds.Stage, control *fixture.Object) deep.State {
	return rounds.Read(s, func(h *history.History) deep.State { return stateOf(s, h, control) })
}

// lasting returns the differences that are still there after a time.
func lasting[T any](s *rounds.Stage, what string, limit time.Duration, find func(*history.History) []T) (differences []T) {
	versions := -1
	s.Await(what, limit, func(h *history.History) bool {
		// A comparison is too much work for each look of a wait.
		if versions != len(h.Versions) {
			versions, differences = len(h.Versions), find(h)
		}
		return len(differences) == 0
	})
	return differences
}

// record enters a trial, with the stage's check.
func record(s *rounds.Stage, trial ledger.Trial) {
	trial.Check = s.Check
	s.Journal.Record(ledger.Entry{Trial: &trial})
}

// podsOf lists those of a control that can be made to fail. Only the simulated node plays along.
func podsOf(s *rounds.Stage, control *fixture.Object) []ledger.Ref {
	if !rounds.Read(s, func(h *history.History) bool { return h.Cluster.SimulatedNode }) {
		return nil
	}
	s.Must(s.Factory.Observer.Track(s.Ctx, corev1.SchemeGroupVersion.WithResource("pods")))
	return s.Members(control, func(_ *history.History, member *history.Object) bool {
		return member.Is("pods") && member.Part == "" && !member.Shared
	})
}

// setFailing makes pods unready, or ready again. In a namespace it makes the pods of Jobs fail.
func setFailing(s *rounds.Stage, objects []ledger.Ref, fail bool) {
	s.Must(concurrently.Each(objects, func(object ledger.Ref) error { return s.Factory.SetFailing(s.Ctx, object, fail) }))
}
