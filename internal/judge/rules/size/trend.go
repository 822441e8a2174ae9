package size

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	// growthSlack is what counters, timestamps and hashes of varying length may add, in bytes.
	growthSlack = 16
	// Stretch is how many edits lie between two points of rest. Over that many, one byte an edit exceeds growthSlack.
	Stretch = 20
	// risingStretches is how many stretches in a row a size must rise over. One odd point of rest cannot cause that.
	risingStretches = 3
)

// Growth is how sizes developed over a control's series. Each round of churn counts as an edit.
type Growth struct {
	// Round is the action that began each of the Edits.
	Round ledger.Action
	Edits int
	// Stored is the control with its children.
	Stored Series
	// Overflowed says that the API server refused a write for its size, after which nothing can grow.
	Overflowed bool

	trends []trend
}

// Series holds a size for each edit.
type Series struct {
	Sizes []int

	writes []*history.Write
}

// quantity is what a trend follows, in a finding's words.
type quantity string

const (
	content       quantity = "what is stored"
	managedFields quantity = "its entries in managedFields"
	requests      quantity = "its requests"
)

// trend follows one quantity for one resource, or one kind of request. Apart, one cannot hide another.
type trend struct {
	Series
	of quantity
	// shared says that the objects are not the control's alone.
	shared bool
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
	return slices.ContainsFunc(g.trends, func(t trend) bool {
		if len(t.rises) == 0 {
			return false
		}
		last := t.rises[0]
		return last.bytes > min(growthSlack, last.edits-1) || last.crowded && last.bytes < -growthSlack
	})
}

// Grows reports whether some size has kept rising up to the end.
func (g Growth) Grows() bool { return slices.ContainsFunc(g.trends, g.keptRising) }

// Piled is the size of what is stored and has kept rising. Only that can be tidied up.
func (g Growth) Piled() (bytes int) {
	for _, t := range g.trends {
		if t.of != requests && g.keptRising(t) {
			bytes += t.last()
		}
	}
	return bytes
}

func (g Growth) keptRising(t trend) bool {
	// The first stretch has no earlier request to compare with.
	if g.Edits < risingStretches*Stretch || len(t.rises) < risingStretches-1 {
		return false
	}
	latest := t.rises[:min(len(t.rises), risingStretches)]
	return !slices.ContainsFunc(latest, func(r rise) bool { return r.bytes <= growthSlack || r.crowded })
}

func (s Series) last() int { return s.Sizes[len(s.Sizes)-1] }

// stretchOf is shorter for a short series, whose first third is left for warming up.
// It is even, as the edits may set two values in turn.
func stretchOf(edits int) int {
	if edits > Stretch {
		return Stretch
	}
	return max(2, (edits-edits/3)/2*2)
}
