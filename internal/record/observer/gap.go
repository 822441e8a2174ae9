package observer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// answerTimeout bounds the wait for the answers to writes that were sent while the watch was broken.
const answerTimeout = 10 * time.Second

// recordGap runs after a new list has replaced a broken watch. The record has a gap if
// there was a version in between that could not be replayed.
func (o *Observer) recordGap(resource schema.GroupResource, broke int, lastSeen uint64) {
	listed := o.Journal.Seq()
	ctx, cancel := context.WithTimeout(o.life, answerTimeout)
	defer cancel()
	o.Journal.Await(ctx, func(h *history.History, _ time.Duration) string {
		if slices.ContainsFunc(h.Writes, func(w *history.Write) bool { return w.Seq < listed && w.InFlight() }) {
			return "a write is in flight"
		}
		return ""
	})
	gap := history.Read(o.Journal, func(h *history.History) *ledger.Gap {
		for _, object := range h.Resource(resource).Objects {
			if object.SkipsVersion(lastSeen, h.Resource(resource).Observed) || mergesWriters(object, broke, listed) {
				cause := fmt.Sprintf("the harness's own watch of %s broke, and missed a version of %s", resource, object.Path())
				return &ledger.Gap{Operator: h.Operator, Cause: cause}
			}
		}
		return nil
	})
	if gap != nil {
		o.Journal.Record(ledger.Entry{Gap: gap})
	}
}

// mergesWriters reports whether the list showed the changes of several writers as one.
func mergesWriters(object *history.Object, broke int, listed int) bool {
	version := object.Before(listed + 1)
	return version != nil && version.Seq > broke && version.Previous != nil && len(version.Managers) > 1
}
