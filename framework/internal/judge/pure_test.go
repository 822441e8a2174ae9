package judge_test

import (
	"errors"
	"io"
	"reflect"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/ledgertest"
)

// load leaves out deliveries. A History files them under pointers, so that no two with any are deeply equal.
func load(t *testing.T, text string) *history.History {
	h, reader := history.New(), ledgertest.Reader(text)
	for {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return h
		}
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		if entry.Delivery == nil {
			h.Add(entry)
		}
	}
}

func TestJudgingIsRepeatableAndLeavesTheHistoryAsItWas(t *testing.T) {
	for name, text := range map[string]string{"format1": ledgertest.Format1(t), "format1-conduct": ledgertest.Format1Conduct(t)} {
		t.Run(name, func(t *testing.T) {
			g, judged := NewWithT(t), load(t, text)
			first := judge.Judge(judged)
			g.Expect(first.Verdict).To(Equal(judge.Fail))
			g.Expect(judge.Judge(judged)).To(Equal(first))
			// On a failure, Equal would print all of a History, whose objects refer to each other.
			g.Expect(reflect.DeepEqual(judged, load(t, text))).To(BeTrue(), "the history has changed")
		})
	}
}
