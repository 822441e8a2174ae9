package runner

import (
	"slices"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// disturber gets each of the operator's requests before it is recorded. It may hold it up, act first, or give it a fault.
type disturber func(ledger.Request) (recorder.Fault, error)

// disturbers are those that are in force.
type disturbers struct {
	mu   sync.Mutex
	list []*disturber
}

func (d *disturbers) add(each disturber) (remove func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(slices.Clone(d.list), &each)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.list = slices.DeleteFunc(slices.Clone(d.list), func(other *disturber) bool { return other == &each })
	}
}

func (d *disturbers) disturb(request ledger.Request) (recorder.Fault, error) {
	d.mu.Lock()
	list := d.list
	d.mu.Unlock()
	for _, each := range list {
		if fault, err := (*each)(request); err != nil || fault != (recorder.Fault{}) {
			return fault, err
		}
	}
	return recorder.Fault{}, nil
}

// onWritesFor returns a disturber for the writes to one copy, its companions and its children, which takes one at a time.
func onWritesFor(journal *history.Journal, token string, disturb disturber) disturber {
	concerns := func(request ledger.Request) bool {
		return history.Read(journal, func(h *history.History) bool {
			return slices.ContainsFunc(h.Foresee(request), func(w *history.Write) bool { return slices.Contains(w.Related, h.Copy(token)) })
		})
	}
	var turn sync.Mutex
	return func(request ledger.Request) (recorder.Fault, error) {
		if !request.Write || request.Object.IsEvent() || request.Object.IsLease() || !concerns(request) {
			return recorder.Fault{}, nil
		}
		turn.Lock()
		defer turn.Unlock()
		return disturb(request)
	}
}
