package history

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

func TestAFullLedgerHasOneGap(t *testing.T) {
	g, journal := NewWithT(t), NewJournal(ledger.NewWriter(io.Discard, &redact.Secrets{}), ledger.Header{Operator: "op"})
	mebibyte := ledger.Entry{Delivery: &ledger.Delivery{Objects: []ledger.Item{{Name: strings.Repeat("x", 1<<20)}}}}
	for range 256 {
		g.Expect(journal.Full()).To(BeFalse())
		journal.Record(mebibyte)
	}
	journal.Record(mebibyte)
	g.Expect(journal.Full()).To(BeTrue())
	g.Expect(Read(journal, func(h *History) []ledger.Gap { return h.Gaps })).To(ConsistOf(ledger.Gap{Operator: "op", Cause: ledger.ErrFull.Error()}))
}
