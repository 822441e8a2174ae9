package judge_test

import (
	"reflect"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

func load(t *testing.T, text string) *history.History {
	h, err := history.Load(ledgertest.Reader(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return h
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
