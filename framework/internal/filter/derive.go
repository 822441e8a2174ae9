package filter

import (
	"maps"
	"reflect"
	"slices"
)

// searchBudget bounds the search for a control, which a contradictory filter would never end.
const searchBudget = 2000

// Satisfy changes the subject as little as it can to make it pass.
func (f Filter) Satisfy(s Subject) (Subject, bool) {
	queue := []Subject{s}
	seen := []Subject{s}
	for len(queue) > 0 && len(seen) < searchBudget {
		next := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		failing := f.failing(next)
		if len(failing) == 0 {
			return next, true
		}
		for _, fixed := range slices.Backward(f.clauses[failing[0]].fixes(next)) {
			if !slices.ContainsFunc(seen, fixed.equal) {
				queue, seen = append(queue, fixed), append(seen, fixed)
			}
		}
	}
	return s, false
}

// Miss is a subject that narrowly fails the filter.
type Miss struct {
	Subject
	// Plainest marks the first miss of each clause.
	Plainest bool
}

// NearMisses derives from a passing subject several that fail one clause each.
// Where clauses overlap so that none can fail alone, a miss fails more.
func (f Filter) NearMisses(control Subject) []Miss {
	var misses []Miss
	for i, c := range f.clauses {
		var alone, withOthers []Subject
		for _, candidate := range c.nearMisses(control) {
			switch failing := f.failing(candidate); {
			case slices.Equal(failing, []int{i}):
				alone = append(alone, candidate)
			case slices.Contains(failing, i):
				withOthers = append(withOthers, candidate)
			}
		}
		if len(alone) == 0 {
			alone = withOthers
		}
		for n, candidate := range alone {
			if !slices.ContainsFunc(misses, func(m Miss) bool { return m.equal(candidate) }) {
				misses = append(misses, Miss{Subject: candidate, Plainest: n == 0})
			}
		}
	}
	return misses
}

// Untested lists the clauses that none of the decoys fails.
func (f Filter) Untested(decoys []Subject) []string {
	var untested []string
	for _, c := range f.clauses {
		if !slices.ContainsFunc(decoys, func(s Subject) bool { return c.violation(s) != "" }) {
			untested = append(untested, c.String())
		}
	}
	return untested
}

func (s Subject) equal(other Subject) bool {
	return maps.Equal(s.NamespaceLabels, other.NamespaceLabels) && reflect.DeepEqual(s.Object.Object, other.Object.Object)
}
