package growth

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	// Slack is what counters, timestamps and hashes of varying length may add, in bytes.
	Slack = 16
	// Stretch is how many edits lie between two points of rest. Over that many, one byte an edit exceeds Slack.
	Stretch = 20
	// risingStretches is how many stretches in a row a size must rise over. One odd point of rest cannot cause that.
	risingStretches = 3
)

// Growth is how sizes developed over a control's series. Each round of churn counts as an edit.
type Growth struct {
	// Round is the action that began each of the Edits.
	Round ledger.Action
	Edits int
	// Began holds the last entry before each of them.
	Began []int
	// Stored is the control with its children.
	Stored Series
	// Overflowed says that the API server refused a write for its size, after which nothing can grow.
	Overflowed bool

	Trends []Trend
}

// Series holds a size for each edit.
type Series struct {
	Sizes []int

	Writes []*history.Write
}

// Quantity is what a trend follows, in a finding's words.
type Quantity string

// The quantities.
const (
	Content       Quantity = "what is stored"
	ManagedFields Quantity = "its entries in managedFields"
	Requests      Quantity = "its requests"
)

// Trend follows one quantity for one resource, or one kind of request. Apart, one cannot hide another.
type Trend struct {
	Series
	Of Quantity
	// Shared says that the objects are not the control's alone.
	Shared bool
	// rises has one for each stretch, the latest first.
	rises []rise
}

// rise is the difference between the points of rest at the two ends of a stretch.
type rise struct {
	bytes, edits int
	// crowded says that a shared size may have moved for another check's sake.
	crowded bool
}

// Rising reports whether only more edits can tell if some size levels off.
func (g Growth) Rising() bool {
	return slices.ContainsFunc(g.Trends, func(t Trend) bool {
		if len(t.rises) == 0 {
			return false
		}
		last := t.rises[0]
		return last.bytes > min(Slack, last.edits-1) || last.crowded && last.bytes < -Slack
	})
}

// Piled is the size of what is stored and has kept rising. Only that can be tidied up.
func (g Growth) Piled() (bytes int) {
	for _, t := range g.Trends {
		if t.Of != Requests && g.KeptRising(t) {
			bytes += t.Last()
		}
	}
	return bytes
}

// KeptRising reports whether one of the Trends has risen up to the end.
func (g Growth) KeptRising(t Trend) bool {
	// The first stretch has no earlier request to compare with.
	if g.Edits < risingStretches*Stretch || len(t.rises) < risingStretches-1 {
		return false
	}
	shown := 0
	for _, r := range t.rises {
		if r.bytes <= Slack {
			break
		}
		if !r.crowded {
			shown++
		}
	}
	return shown >= min(len(t.rises), risingStretches)
}

// Last returns the size at the end.
func (s Series) Last() int { return s.Sizes[len(s.Sizes)-1] }

// stretchOf is shorter for a short series, whose first third is left for warming up.
// It is even, as the edits may set two values in turn.
func stretchOf(edits int) int {
	if edits > Stretch {
		return Stretch
	}
	return max(2, (edits-edits/3)/2*2)
}

// BytesPerEdit goes by the last stretches. Unlike the last size, it does not depend on the length of the series.
func (t Trend) BytesPerEdit() int {
	var bytes, edits int
	for _, r := range lists.First(t.rises, risingStretches) {
		bytes, edits = bytes+r.bytes, edits+r.edits
	}
	return max(1, bytes/max(1, edits))
}
