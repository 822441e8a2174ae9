package size

import (
	"fmt"
	"maps"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// growthSlack is what counters, timestamps and hashes of varying length may add, in bytes.
const growthSlack = 16

// Growth is how sizes developed over a control's series of edits.
type Growth struct {
	Edits int
	// Stored is the object with its children. Request is the kind of request that grew most.
	Stored, Request Series
	// Overflowed says that the API server refused a write for its size, after which nothing can grow.
	Overflowed bool
}

// Series holds a size for each edit.
type Series struct {
	Sizes []int
	// Excess is by how much the last third exceeds the middle third.
	Excess int

	writes []*history.Write
}

// Suspect reports whether anything rose at all, so that more edits should settle whether it goes on.
func (g Growth) Suspect() bool { return g.Stored.Excess > 0 || g.Request.Excess > 0 }

// Grows reports whether a size rose by more than a counter or the like explains.
func (g Growth) Grows() bool { return max(g.Stored.Excess, g.Request.Excess) > growthSlack }

// Measure follows a control through its series of edits, up to the entry end.
func Measure(h *history.History, c *history.Copy, end int) Growth {
	var edits []int
	for _, step := range c.Steps {
		if step.Entry.Action == ledger.SeriesEdit {
			edits = append(edits, step.Entry.Began)
		}
	}
	growth := Growth{Edits: len(edits)}
	if len(edits) == 0 {
		return growth
	}
	m := measurer{h: h, edits: edits, end: end, foreign: map[*history.Version]int{}}
	m.choose(c)
	growth.Overflowed = slices.ContainsFunc(m.writes, func(w *history.Write) bool { return w.Response.TooLarge })
	growth.Stored, growth.Request = m.stored(), m.requests()
	return growth
}

type measurer struct {
	h *history.History
	// edits holds the entry after which each edit was sent.
	edits   []int
	end     int
	members []*history.Object
	writes  []*history.Write
	// foreign remembers the growth that others had caused up to a version.
	foreign map[*history.Version]int
}

// choose leaves out what grows for reasons other than the edits: objects shared
// between copies, and replicas in namespaces that other checks have made since.
func (m *measurer) choose(c *history.Copy) {
	for _, member := range c.Members {
		namespace := m.h.Object(ledger.Ref{Resource: "namespaces", Name: member.Namespace})
		inLaterNamespace := namespace.Part != "" && len(namespace.Versions) > 0 && namespace.Versions[0].Seq > m.edits[0]
		if !inLaterNamespace && !member.Shared {
			m.members = append(m.members, member)
		}
	}
	for _, w := range m.h.OwnWrites(c.Writes) {
		if w.Seq > m.edits[0] && w.Seq < m.end && slices.Contains(w.Related, c) &&
			(slices.Contains(m.members, w.Target) || w.Target.Name == "") {
			m.writes = append(m.writes, w)
		}
	}
}

// edit returns the index of the edit that an entry follows, or -1.
func (m *measurer) edit(seq int) int {
	next, _ := slices.BinarySearch(m.edits, seq)
	return next - 1
}

// middleMax is the largest size in the middle third.
func middleMax(sizes []int) int {
	return slices.Max(append([]int{0}, sizes[len(sizes)/3:len(sizes)*2/3]...))
}

// stored compares the size at which things came to rest with the middle third's
// peak. Only as much counts as the operator itself added.
func (m *measurer) stored() Series {
	type step struct{ seq, total, own int }
	var steps []step
	for _, member := range m.members {
		size, own := 0, 0
		for _, version := range member.Versions {
			next := step{seq: version.Seq, total: version.Bytes - size}
			if version.Deleted {
				next.total, next.own = -size, -own
			} else if author := member.Author(version); author != nil && author.Operator == m.h.Operator {
				next.seq, next.own = author.Seq, next.total
			}
			size, own = size+next.total, own+next.own
			if next.seq < m.end {
				steps = append(steps, next)
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.seq - b.seq })

	totals, owns := make([]int, len(m.edits)), make([]int, len(m.edits))
	total, own, next := 0, 0, 0
	for i := range m.edits {
		for ; next < len(steps) && m.edit(steps[next].seq) <= i; next++ {
			total, own = total+steps[next].total, own+steps[next].own
			if m.edit(steps[next].seq) == i {
				totals[i], owns[i] = max(totals[i], total), max(owns[i], own)
			}
		}
		totals[i], owns[i] = max(totals[i], total), max(owns[i], own)
	}
	return Series{Sizes: totals, Excess: min(total-middleMax(totals), own-middleMax(owns)), writes: m.writes}
}

// requests follows each kind of request apart, so that a large one cannot hide a growing one.
func (m *measurer) requests() Series {
	kinds := map[string]*Series{}
	for _, w := range m.writes {
		key := fmt.Sprint(w.Verb, w.Object.GroupResource(), w.Subresource)
		if kinds[key] == nil {
			kinds[key] = &Series{Sizes: make([]int, len(m.edits))}
		}
		series, i := kinds[key], m.edit(w.Seq)
		series.Sizes[i], series.writes = max(series.Sizes[i], w.Bytes-m.addedByOthers(w)), append(series.writes, w)
	}

	var worst Series
	for _, key := range slices.Sorted(maps.Keys(kinds)) {
		series := *kinds[key]
		// One odd request, such as a timer's, is not a trend: take the second largest.
		last := slices.Sorted(slices.Values(series.Sizes[len(series.Sizes)*2/3:]))
		if middle := middleMax(series.Sizes); middle > 0 {
			series.Excess = last[max(0, len(last)-2)] - middle
		}
		series.Sizes = slices.DeleteFunc(series.Sizes, func(size int) bool { return size <= 0 })
		if len(series.Sizes) > 0 && (worst.Sizes == nil || series.Excess > worst.Excess ||
			series.Excess == worst.Excess && slices.Max(series.Sizes) > slices.Max(worst.Sizes)) {
			worst = series
		}
	}
	return worst
}

// addedByOthers is how much of an update's body is growth that others caused since the first edit.
func (m *measurer) addedByOthers(w *history.Write) int {
	if w.Verb != "update" {
		return 0
	}
	added, found := 0, w.Found()
	for version := found; version != nil && version.Previous != nil && version.Seq > m.edits[0]; version = version.Previous {
		if earlier, known := m.foreign[version]; known {
			added += earlier
			break
		}
		if author := w.Target.Author(version); author == nil || author.Operator != m.h.Operator {
			added += version.Bytes - version.Previous.Bytes
		}
	}
	m.foreign[found] = added
	return max(0, added)
}
