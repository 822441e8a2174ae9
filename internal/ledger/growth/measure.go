// Package growth measures how sizes develop over a series of rounds. A scenario takes from it whether to go on, and a rule its verdict.
package growth

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Measure follows a control through its series, up to the entry end.
func Measure(h *history.History, c *history.Copy, end int) Growth {
	var round ledger.Action
	var rests []int
	for _, step := range c.Steps {
		if !step.Entry.Action.BeginsRound() {
			continue
		}
		round = cmp.Or(round, step.Entry.Action)
		if step.Entry.Began < end {
			rests = append(rests, step.Entry.Began)
		}
	}
	return measureAt(h, c, round, rests, end)
}

func measureAt(h *history.History, c *history.Copy, round ledger.Action, rests []int, end int) Growth {
	growth := Growth{Round: round, Edits: len(rests), Began: rests}
	if growth.Edits == 0 {
		return growth
	}
	m := measurer{h: h, control: c, rests: append(rests, end), foreign: map[*history.Object]map[*history.Version]int{}, garbage: garbageOf(c)}

	own, shared := m.members(), m.sharedObjects()
	writes := m.writesTo(own)
	growth.Stored = Series{Sizes: m.atRests(own, m.ownContent)[1:], Writes: writes}
	growth.Overflowed = slices.ContainsFunc(writes, func(w *history.Write) bool { return w.Response.TooLarge })
	growth.Trends = m.storedTrends(own, shared, Content, m.ownContent)
	growth.Trends = append(growth.Trends, m.storedTrends(own, shared, ManagedFields, m.ownManagedFields)...)
	// While pods are replaced, the size of a request depends on which passing state the operator happens to see.
	if growth.Round != ledger.RelatedRound {
		growth.Trends = slices.Concat(growth.Trends, m.requestTrends(own, false), m.requestTrends(shared, true))
	}
	return growth
}

type measurer struct {
	h       *history.History
	control *history.Copy
	// rests holds the last entry before each edit, and then the end. So rests[n] is where n edits have come to rest.
	rests   []int
	foreign map[*history.Object]map[*history.Version]int
	garbage garbage
}

func (m *measurer) edits() int { return len(m.rests) - 1 }

// restAfter returns the index of the first point of rest that includes an entry.
func (m *measurer) restAfter(seq int) int {
	index, _ := slices.BinarySearch(m.rests, seq)
	return index
}

func (m *measurer) isDuringSeries(w *history.Write) bool {
	return w.Seq > m.rests[0] && w.Seq < m.rests[m.edits()]
}

// members are the control's own objects. Replicas in namespaces that other checks have made since are not for its edits.
func (m *measurer) members() []*history.Object {
	return slices.DeleteFunc(slices.Clone(m.control.Members), func(member *history.Object) bool {
		namespace := m.h.NamespaceNamed(member.Namespace)
		inLaterNamespace := namespace.Part != "" && len(namespace.Versions) > 0 && namespace.Versions[0].Seq > m.rests[0]
		return inLaterNamespace || member.Shared
	})
}

// sharedObjects are all others that the operator wrote during the series, unless it did so for another copy alone.
func (m *measurer) sharedObjects() (objects []*history.Object) {
	seen := map[*history.Object]bool{}
	for _, w := range m.h.OwnWrites(m.h.Writes) {
		isMember := !w.Target.Shared && slices.Contains(w.Target.Related, m.control)
		forAnother := w.SoleCopy() != nil && !slices.Contains(w.Concerns, m.control)
		if m.isDuringSeries(w) && !w.Object.IsEvent() && !isMember && !forAnother && !seen[w.Target] {
			objects, seen[w.Target] = append(objects, w.Target), true
		}
	}
	return objects
}

func (m *measurer) writesTo(objects []*history.Object) (writes []*history.Write) {
	for _, object := range objects {
		for _, w := range m.h.OwnWrites(object.Writes) {
			if m.isDuringSeries(w) && w.Target == object {
				writes = append(writes, w)
			}
		}
	}
	slices.SortStableFunc(writes, func(a, b *history.Write) int { return a.Seq - b.Seq })
	return writes
}

func (m *measurer) requestTrends(objects []*history.Object, shared bool) (trends []Trend) {
	kindOf := func(w *history.Write) string { return fmt.Sprint(w.Verb, w.Object.GroupResource(), w.Subresource) }
	for _, writes := range groupBy(m.writesTo(objects), kindOf) {
		sizes := make([]int, m.edits())
		for _, w := range writes {
			size, edit := w.Bytes, m.restAfter(w.Seq)-1
			if w.Verb == "update" {
				size -= m.addedByOthers(w.Target, w.Found())
			}
			sizes[edit] = max(sizes[edit], size)
		}
		// Not every edit need draw this kind of request, so the largest of the last few stands for a point of rest.
		rises := m.rises(shared, func(rest int) (int, bool) {
			largest := slices.Max(append([]int{0}, sizes[max(rest/2, rest-Stretch/2):rest]...))
			return largest, largest > 0
		})
		if sizes = slices.DeleteFunc(sizes, func(size int) bool { return size == 0 }); len(sizes) > 0 {
			trends = append(trends, Trend{Series: Series{Sizes: sizes, Writes: writes}, Of: Requests, Shared: shared, rises: rises})
		}
	}
	return trends
}

// rises goes back from the end of the series, for as long as there is a size.
func (m *measurer) rises(shared bool, sizeAt func(rest int) (size int, known bool)) (rises []rise) {
	stretch := stretchOf(m.edits())
	for rest := m.edits(); rest >= stretch; rest -= stretch {
		after, knownAfter := sizeAt(rest)
		before, knownBefore := sizeAt(rest - stretch)
		if !knownAfter || !knownBefore {
			break
		}
		crowded := shared && m.othersStepped(m.rests[rest-stretch], m.rests[rest])
		rises = append(rises, rise{bytes: after - before, edits: stretch, crowded: crowded})
	}
	return rises
}

// othersStepped reports whether the harness changed another copy between two entries, which may add to a shared object.
func (m *measurer) othersStepped(from, to int) bool {
	return slices.ContainsFunc(m.h.Copies, func(c *history.Copy) bool { return c != m.control && c.LastInputBefore(to).Seq > from })
}

// groupBy returns the groups in the order of their keys.
func groupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	byKey := maps.Collect(lists.GroupBy(items, keyOf))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	return groups
}
