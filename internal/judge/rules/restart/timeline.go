package restart

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// restart is one start of the operator in or after a restart phase. A run that shows its findings again has two such phases.
type restart struct {
	// Moment is when the new process started.
	history.Moment
	// idleFrom and idleUntil enclose the time without input before the phase stopped the operator.
	idleFrom, idleUntil int
	// lastWindow is the start of the last idle phase in that time.
	lastWindow int
}

// restarts lists them in order.
var restarts = rule.Once(func(run *rule.Run) (all []restart) {
	for _, process := range run.Processes {
		if process.Entry.Operator != run.Operator || process.Entry.Event != ledger.Started {
			continue
		}
		r, phase := idleBefore(run, process.Seq)
		if phase == 0 {
			continue
		}
		r.Moment, r.idleUntil = process.Moment, process.Seq
		if last := len(all) - 1; last >= 0 && all[last].Seq > phase {
			r.idleUntil = all[last].idleUntil
		}
		all = append(all, r)
	}
	return all
})

// idleBefore finds the last restart phase before an entry, or 0, and the idle phases that led up to it.
func idleBefore(run *rule.Run, seq int) (r restart, restartPhase int) {
	var next restart
	for _, phase := range run.Phases {
		switch {
		case phase.Seq > seq:
		case phase.Entry.Name == ledger.PhaseRestart:
			r, restartPhase, next = next, phase.Seq, restart{}
		case phase.Entry.Name == ledger.PhaseIdle && next.idleFrom == 0:
			next = restart{idleFrom: phase.Seq, lastWindow: phase.Seq}
		case phase.Entry.Name == ledger.PhaseIdle:
			next.lastWindow = phase.Seq
		}
	}
	return r, restartPhase
}

// firstPassWindows is how long after it is seen at work a new process may still be on its first pass over all objects.
const firstPassWindows = 2

// firstPassEnds returns the time after which a write for a watch's controls is a timer's, and no longer the restart's.
func (r restart) firstPassEnds(run *rule.Run, watch int) time.Duration {
	for _, held := range run.Evidence {
		if held.Seq > r.Seq && held.Entry.Check == "" && held.Entry.Watch == watch {
			return held.At + firstPassWindows*run.Policy.Pace(watch).Window
		}
	}
	return run.Last.At
}

// nextStart returns the first restart after an entry, or a Seq beyond the ledger.
func nextStart(run *rule.Run, seq int) int {
	all := restarts(run)
	if i := slices.IndexFunc(all, func(r restart) bool { return r.Seq > seq }); i >= 0 {
		return all[i].Seq
	}
	return run.Last.Seq + 1
}
