package loops

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// subjectInProcess is a subject between one start of the operator and the next.
type subjectInProcess struct {
	subject
	process int
}

func (s *Sequence) subjectInProcess() subjectInProcess {
	return subjectInProcess{s.subject, s.writes[0].Process}
}

// rested holds those whose writes ended by themselves. What looked like a loop in one was a backlog, or work in stages.
func rested(run *rule.Run, sequences []*Sequence) map[subjectInProcess]bool {
	ended := map[subjectInProcess]bool{}
	// Only the last sequence of each tells.
	for _, s := range slices.Backward(sequences) {
		if _, known := ended[s.subjectInProcess()]; !known {
			ended[s.subjectInProcess()] = restsAfter(run, s)
		}
	}
	return ended
}

// restsAfter reports whether nothing stopped the operator from going on, for longer than any loop pauses.
func restsAfter(run *rule.Run, s *Sequence) bool {
	last := s.last()
	until := last.At + horizon(run.Policy.Pace(watchOf(s.copy)).Window)
	if run.Last.At <= until || slices.ContainsFunc(run.Processes, func(process history.Stamped[ledger.Process]) bool {
		return process.Entry.Operator == run.Operator && process.Seq > last.Process && process.At <= until
	}) {
		return false
	}
	return s.copy == nil || !slices.ContainsFunc(s.copy.Steps, func(step history.Stamped[ledger.Step]) bool {
		return step.Entry.Action.Sends() && step.At > last.At && step.At <= until
	})
}
