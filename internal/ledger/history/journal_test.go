package history

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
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

func TestRecordingWaitsForNoReader(t *testing.T) {
	g, journal := NewWithT(t), NewJournal(ledger.NewWriter(io.Discard, &redact.Secrets{}), ledger.Header{Operator: "op"})
	lastSeq := func(h *History) int { return h.Last.Seq }
	const entries = 3 * maxQueued

	// Each call within another would never return if it needed the outer one's lock.
	seenByJudge := Review(journal, func(judged *History) int {
		Read(journal, func(*History) bool {
			for range entries {
				journal.Remark("", ledger.Note, "meanwhile")
			}
			return journal.Full()
		})
		g.Expect(Read(journal, lastSeq)).To(Equal(1 + entries))
		return lastSeq(judged)
	})
	g.Expect(seenByJudge).To(Equal(1), "a History stands still while it is read")
	g.Expect(Review(journal, lastSeq)).To(Equal(1 + entries))
}

func TestLookingUpWhatIsUnknownChangesNoHistory(t *testing.T) {
	h, ref := New(), ledger.Ref{Resource: "pods", Namespace: "ns", Name: "a"}
	h.Object(ref)
	h.Resource(ref.GroupResource())
	h.Process("op")
	h.Kind(ref)
	h.Foresee(ledger.Request{Operator: "op", Verb: "patch", Object: ref, Write: true})
	NewWithT(t).Expect(h).To(Equal(New()))
}
