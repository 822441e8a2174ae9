package growth

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// gauge gives a size for each version of an object.
type gauge func(*history.Object) []int

func (m *measurer) storedTrends(own, shared []*history.Object, of Quantity, sizesOf gauge) (trends []Trend) {
	follow := func(objects []*history.Object, shared bool) {
		for _, group := range groupBy(objects, func(object *history.Object) string { return object.GroupResource().String() }) {
			writes := m.writesTo(group)
			if len(writes) == 0 {
				continue
			}
			sizes := m.atRests(group, sizesOf)
			trends = append(trends, Trend{
				Series: Series{Sizes: sizes[1:], Writes: writes}, Of: of, Shared: shared,
				rises: m.rises(shared, func(rest int) (int, bool) { return sizes[rest], true }),
			})
		}
	}
	follow(own, false)
	follow(shared, true)
	return trends
}

// atRests gives the size of the objects at each point of rest.
func (m *measurer) atRests(objects []*history.Object, sizesOf gauge) []int {
	sizes := make([]int, len(m.rests))
	add := func(seq, bytes int) {
		if rest := m.restAfter(seq); rest < len(sizes) {
			sizes[rest] += bytes
		}
	}
	for _, object := range objects {
		before := 0
		for i, size := range sizesOf(object) {
			version := object.Versions[i]
			seq := version.Seq
			if version.Deleted {
				size = 0
			} else if author := object.Author(version); author != nil {
				// The harness's own watch may show a write only after the next edit.
				seq = author.Seq
			}
			add(seq, size-before)
			if since, isGarbage := m.garbage[version.UID]; isGarbage {
				add(max(seq, since), before-size)
			}
			before = size
		}
	}
	for rest := 1; rest < len(sizes); rest++ {
		sizes[rest] += sizes[rest-1]
	}
	return sizes
}

// ownContent is the gauge for an object without managedFields, and without what others have added.
func (m *measurer) ownContent(object *history.Object) (sizes []int) {
	for _, version := range object.Versions {
		sizes = append(sizes, version.Bytes-m.addedByOthers(object, version))
	}
	return sizes
}

// ownManagedFields is the gauge for the entries of each field manager that the operator has named in a write to the object.
func (m *measurer) ownManagedFields(object *history.Object) (sizes []int) {
	isOwn := map[string]bool{}
	for _, w := range m.h.OwnWrites(object.Writes) {
		isOwn[w.StoredManager()] = true
	}
	size := 0
	for _, version := range object.Versions {
		if version.Previous == nil {
			size = 0
		}
		for manager, gained := range version.ManagedBytes {
			if isOwn[manager] {
				size += gained
			}
		}
		sizes = append(sizes, size)
	}
	return sizes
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

// garbage gives, by uid, the entry from which an object was left to the garbage collector.
// That may be slow or absent, which is not the operator's doing.
type garbage map[string]int

// garbageOf finds the control's objects whose owners have all gone, and that no finalizer holds.
func garbageOf(c *history.Copy) garbage {
	type end struct {
		seq       int
		namespace string
	}
	found, ended := garbage{}, map[string]end{}
	// An owner is a member before its dependents are.
	for _, member := range c.Members {
		for i, last := range member.Versions {
			if i+1 < len(member.Versions) && member.Versions[i+1].Previous == last {
				continue
			}
			var ownersEnded []int
			for _, reference := range last.Owners {
				// The garbage collector cannot follow a reference into a namespace.
				if owner, isGone := ended[reference.UID]; isGone && (owner.namespace == "" || owner.namespace == member.Namespace) {
					ownersEnded = append(ownersEnded, owner.seq)
				}
			}
			if len(ownersEnded) > 0 && len(ownersEnded) == len(last.Owners) && len(last.Finalizers) == 0 {
				found[last.UID] = slices.Max(ownersEnded)
				ended[last.UID] = end{found[last.UID], member.Namespace}
			} else if last.Deleted {
				ended[last.UID] = end{last.Seq, member.Namespace}
			}
		}
	}
	return found
}
