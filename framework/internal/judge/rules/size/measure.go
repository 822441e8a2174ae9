package size

import (
	"fmt"
	"maps"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Measure follows a control through its series of edits, up to the entry end.
func Measure(h *history.History, c *history.Copy, end int) Growth {
	m := measurer{h: h, control: c, foreign: map[*history.Object]map[*history.Version]int{}}
	for _, step := range c.Steps {
		if step.Entry.Action == ledger.SeriesEdit && step.Entry.Began < end {
			m.rests = append(m.rests, step.Entry.Began)
		}
	}
	growth := Growth{Edits: len(m.rests)}
	if growth.Edits == 0 {
		return growth
	}
	m.rests = append(m.rests, end)

	own, shared := m.members(), m.sharedObjects()
	writes := m.writesTo(own)
	growth.Stored = Series{Sizes: m.stored(own)[1:], writes: writes}
	growth.Overflowed = slices.ContainsFunc(writes, func(w *history.Write) bool { return w.Response.TooLarge })
	growth.trends = slices.Concat(m.storedTrends(own, false), m.storedTrends(shared, true), m.requestTrends(own, false), m.requestTrends(shared, true))
	return growth
}

type measurer struct {
	h       *history.History
	control *history.Copy
	// rests holds the last entry before each edit, and then the end. So rests[n] is where n edits have come to rest.
	rests   []int
	foreign map[*history.Object]map[*history.Version]int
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
		namespace := m.h.Object(ledger.Ref{Resource: "namespaces", Name: member.Namespace})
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

func (m *measurer) storedTrends(objects []*history.Object, shared bool) (trends []trend) {
	for _, group := range groupBy(objects, func(object *history.Object) string { return object.GroupResource().String() }) {
		writes := m.writesTo(group)
		if len(writes) == 0 {
			continue
		}
		sizes := m.stored(group)
		trends = append(trends, trend{
			Series: Series{Sizes: sizes[1:], writes: writes}, shared: shared,
			rises: m.rises(shared, func(rest int) (int, bool) { return sizes[rest], true }),
		})
	}
	return trends
}

// stored gives the size of the objects at each point of rest, without what others have added.
func (m *measurer) stored(objects []*history.Object) []int {
	sizes := make([]int, len(m.rests))
	for _, object := range objects {
		before := 0
		for _, version := range object.Versions {
			size, seq := version.Bytes-m.addedByOthers(object, version), version.Seq
			if version.Deleted {
				size = 0
			} else if author := object.Author(version); author != nil {
				// The harness's own watch may show a write only after the next edit.
				seq = author.Seq
			}
			if rest := m.restAfter(seq); rest < len(sizes) {
				sizes[rest] += size - before
			}
			before = size
		}
	}
	for rest := 1; rest < len(sizes); rest++ {
		sizes[rest] += sizes[rest-1]
	}
	return sizes
}

func (m *measurer) requestTrends(objects []*history.Object, shared bool) (trends []trend) {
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
			trends = append(trends, trend{Series: Series{Sizes: sizes, writes: writes}, ofRequests: true, shared: shared, rises: rises})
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
		crowded := shared && LastStepElsewhere(m.h, m.control, m.rests[rest]).Seq > m.rests[rest-stretch]
		rises = append(rises, rise{bytes: after - before, edits: stretch, crowded: crowded})
	}
	return rises
}

// LastStepElsewhere is the harness's last request for another copy before an entry, which may add to a shared object.
// The edits of another series do not, as they keep their length.
func LastStepElsewhere(h *history.History, control *history.Copy, before int) (last history.Moment) {
	for _, c := range h.Copies {
		step := c.LastInputBefore(before)
		if step.Entry.Action == ledger.SeriesEdit {
			step, _ = c.Step(ledger.Create)
		}
		if c != control && step.Seq > last.Seq {
			last = step.Moment
		}
	}
	return last
}

// addedByOthers is how much of a version other writers have added. Of an object that they created, that starts at all of it.
func (m *measurer) addedByOthers(object *history.Object, version *history.Version) int {
	if m.foreign[object] == nil {
		added := map[*history.Version]int{}
		for _, each := range object.Versions {
			author := object.Author(each)
			switch {
			case author != nil && author.Operator == m.h.Operator:
				added[each] = added[each.Previous]
			case each.Previous != nil:
				added[each] = max(0, added[each.Previous]+each.Bytes-each.Previous.Bytes)
			case len(object.Related) > 0 && object.Part == "" && object.Creator != m.h.Operator:
				added[each] = each.Bytes
			}
		}
		m.foreign[object] = added
	}
	return m.foreign[object][version]
}

// groupBy returns the groups in the order of their keys.
func groupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	byKey := map[string][]T{}
	for _, item := range items {
		byKey[keyOf(item)] = append(byKey[keyOf(item)], item)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	return groups
}
