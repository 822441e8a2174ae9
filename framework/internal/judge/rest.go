package judge

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// life is one process's dealings with one subject.
type life struct {
	subject
	process int
}

func (s *streak) life() life { return life{s.subject, s.beats[0].Process} }

// restedLives holds those whose writes ended by themselves. What looked like a loop in one was a backlog, or work in stages.
func (c conduct) restedLives(streaks []*streak) map[life]bool {
	rested := map[life]bool{}
	// Only the last streak of each tells.
	for _, s := range slices.Backward(streaks) {
		if _, known := rested[s.life()]; !known {
			rested[s.life()] = c.restsAfter(s)
		}
	}
	return rested
}

// restsAfter reports whether nothing stopped the operator from going on, for longer than any loop pauses.
func (c conduct) restsAfter(s *streak) bool {
	last := s.beats[len(s.beats)-1]
	until := last.At + horizon(c.Policy.Pace(watchOf(s.copy)).Window)
	if c.Last.At <= until || slices.ContainsFunc(c.Processes, func(process history.Stamped[ledger.Process]) bool {
		return process.Entry.Operator == c.Operator && process.Seq > last.Process && process.At <= until
	}) {
		return false
	}
	return s.copy == nil || !slices.ContainsFunc(s.copy.Steps, func(step history.Stamped[ledger.Step]) bool {
		return step.Entry.Action.Sends() && step.At > last.At && step.At <= until
	})
}
