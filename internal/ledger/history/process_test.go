package history_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

func TestLongestWatched(t *testing.T) {
	g, h := NewWithT(t), history.New()
	h.Operator = "op"
	at := func(seconds time.Duration, operator string, event ledger.ProcessEvent) {
		h.Add(ledger.Entry{Seq: h.Last.Seq + 1, At: seconds * time.Second, Process: &ledger.Process{Operator: operator, Event: event}})
	}
	at(1, "neighbour", ledger.Started)
	g.Expect(h.LongestWatched()).To(BeZero())

	at(10, "op", ledger.Started)
	at(30, "op", ledger.Stopped)
	at(45, "op", ledger.Started)
	g.Expect(h.LongestWatched()).To(Equal(20 * time.Second))

	h.Add(ledger.Entry{Seq: h.Last.Seq + 1, At: 70 * time.Second, Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
	at(99, "op", ledger.Stopped)
	g.Expect(h.LongestWatched()).To(Equal(25*time.Second), "tearing down is no time in which it was watched")
}
