package observer

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

func TestABrokenWatchIsAGapIfItMissedAVersion(t *testing.T) {
	ref := ledger.Ref{Resource: "configmaps", Namespace: "ns", Name: "a"}
	for name, c := range map[string]struct {
		stored   []uint64
		managers []string
		gaps     int
	}{
		"one change":              {[]uint64{3}, []string{"op"}, 0},
		"two changes":             {[]uint64{2, 3}, []string{"op"}, 1},
		"one, and another writer": {[]uint64{3}, []string{"op", "other"}, 1},
	} {
		journal := history.NewJournal(ledger.NewWriter(io.Discard, &redact.Secrets{}), ledger.Header{Operator: "op"})
		broke := journal.Record(ledger.Entry{Version: &ledger.Version{Object: ref, UID: "a", ResourceVersion: 1}})
		for _, stored := range c.stored {
			request := journal.Record(ledger.Entry{Request: &ledger.Request{Operator: "op", Verb: "patch", Object: ref, Write: true}})
			journal.Record(ledger.Entry{Response: &ledger.Response{Request: request, Status: 200, Objects: []ledger.Item{{Name: "a", ResourceVersion: stored}}}})
		}
		journal.Record(ledger.Entry{Version: &ledger.Version{Object: ref, UID: "a", ResourceVersion: 3, Managers: c.managers}})

		New(t.Context(), Config{Journal: journal}).recordGap(ref.GroupResource(), broke, 1)
		NewWithT(t).Expect(history.Read(journal, func(h *history.History) []ledger.Gap { return h.Gaps })).To(HaveLen(c.gaps), name)
	}
}
