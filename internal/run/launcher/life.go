package launcher

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// silence is how long after the end of one process the others get to show that the operator is among them.
const silence = 3 * time.Second

// life is a command from its start to its end.
type life struct {
	base
	tree *process.Tree
	// stop takes the grace period.
	stop     chan time.Duration
	recorded chan struct{}
}

// await returns once no process is left, with the status if the operator ended of its own accord.
//
// Where a launch script has left several processes behind, only the ledger tells the operator's end from a helper's.
func (l *life) await() (status string, exited bool) {
	for {
		select {
		case grace := <-l.stop:
			if isClosed(l.tree.Done()) {
				return l.tree.Exit().Status, true
			}
			l.tree.Stop(grace)
			return "", false
		case <-l.tree.Done():
			return l.tree.Exit().Status, true
		case exit := <-l.tree.Exits():
			if (exit.Failed || l.hasWorked()) && l.fallsSilent() {
				l.tree.Stop(0)
				return l.tree.Exit().Status, true
			}
		}
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// fallsSilent reports whether an operator that has made requests now makes none, and has no watch open.
func (l *life) fallsSilent() bool {
	before, _ := l.activity()
	select {
	case <-l.tree.Done():
		return true
	case <-time.After(silence):
	}
	after, watching := l.activity()
	return before > 0 && after == before && !watching
}

// hasWorked is false while the operator is starting, which is when a launch script exits.
func (l *life) hasWorked() bool {
	return history.Read(l.journal, func(h *history.History) bool {
		return h.OpenRound().Began.Seq > h.Process(l.operator.Name).Started.Seq
	})
}

func (l *life) activity() (requests int, watching bool) {
	watching = history.Read(l.journal, func(h *history.History) bool {
		running := h.Process(l.operator.Name)
		requests = running.Requests
		return slices.ContainsFunc(running.Views, (*history.View).Open)
	})
	return requests, watching
}
