package loops

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// moments are in the order of the ledger.
type moments []history.Moment

func bySeq(x, y history.Moment) int { return x.Seq - y.Seq }

func (m moments) countBefore(seq int) int {
	count, _ := slices.BinarySearchFunc(m, history.Moment{Seq: seq}, bySeq)
	return count
}

func (m moments) countBetween(from, to int) int { return m.countBefore(to) - m.countBefore(from) }

// lastBefore returns the zero Moment if there is none.
func (m moments) lastBefore(seq int) history.Moment {
	if count := m.countBefore(seq); count > 0 {
		return m[count-1]
	}
	return history.Moment{}
}

// latest returns the first of those that are last in the ledger.
func latest(some ...history.Moment) history.Moment { return slices.MaxFunc(some, bySeq) }
