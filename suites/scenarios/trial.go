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
	if !s.Try(steps) {
		s.Alone()
		s.Try(steps)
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

// setPodsFailing makes a control's pods unready, or ready again, and reports whether it has any. Only the simulated node plays along.
func setPodsFailing(s *rounds.Stage, control *fixture.Object, fail bool) bool {
	if !rounds.Read(s, func(h *history.History) bool { return h.Cluster.SimulatedNode }) {
		return false
	}
	s.Must(s.Factory.Observer.Track(s.Ctx, corev1.SchemeGroupVersion.WithResource("pods")))
	pods := s.Members(control, func(_ *history.History, member *history.Object) bool {
		return member.Is("pods") && member.Part == "" && !member.Shared
	})
	s.Must(concurrently.Each(pods, func(pod ledger.Ref) error { return s.Factory.SetFailing(s.Ctx, pod, fail) }))
	return len(pods) > 0
}
