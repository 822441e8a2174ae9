package runner

import (
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// confirm gives findings that rest on timing a second showing: the checks behind them act again
// on fresh controls, with no others beside them, and the idle window and the restart follow again.
func (r *run) confirm() error {
	if !r.profile.Policy.IsV2() || r.wait.hopeless() {
		return nil
	}
	suspects := history.Review(r.journal, judge.Suspects)
	if len(suspects) == 0 {
		return nil
	}
	var checks []string
	for _, suspect := range suspects {
		checks = append(checks, suspect.Check)
	}
	slices.Sort(checks)
	r.enter(ledger.PhaseConfirm, "trying again on fresh controls: "+strings.Join(slices.Compact(checks), ", "))

	r.wait.forgetLoops()
	r.stages.agenda.drop(whenIdle, whenIdleSlowly, whileDown)
	replays := r.stages.replaysFor(suspects)
	if err := concurrently.Each(replays, (*stage).replay); err != nil {
		return err
	}
	if err := r.inOrder(r.idle, r.restart); err != nil {
		return err
	}
	// A second showing that was cut short clears nothing.
	if !r.wait.hopeless() && !slices.ContainsFunc(replays, func(s *stage) bool { return s.missing != "" }) {
		r.journal.Remark("", ledger.ShownAgain, "")
	}
	return nil
}

// replaysFor returns a new stage, with the same calls, for each that a suspect arose in.
func (all *stages) replaysFor(suspects []judge.Suspect) (replays []*stage) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for id, first := range all.byID {
		if slices.ContainsFunc(suspects, func(suspect judge.Suspect) bool { return suspect.AroseIn(id.Check, id.Watch) }) {
			again := all.newStage(id, "")
			again.calls, again.isReplay = first.calls, true
			replays = append(replays, again)
		}
	}
	return replays
}

func (s *stage) replay() error {
	calls := s.calls
	s.calls = nil
	for _, call := range calls {
		// The faults that it asked for are still to come.
		if call.Verb == session.Inject {
			continue
		}
		// A call may name an object that was made only the first time, such as a planted child.
		call.Objects = slices.DeleteFunc(slices.Clone(call.Objects), func(number int) bool { return number >= len(s.objects) })
		if _, err := s.do(call); err != nil {
			return err
		}
	}
	return nil
}
