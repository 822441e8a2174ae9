package filter

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
)

// searchBudget bounds the search for a control, which a contradictory filter would never end.
const searchBudget = 2000

// Satisfy changes the subject as little as it can to make it pass.
func (f Filter) Satisfy(s Subject) (Subject, bool) {
	queue := []Subject{s}
	seen := subjectSet{}
	seen.add(s)
	for len(queue) > 0 && len(seen) < searchBudget {
		next := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		failing := f.failing(next)
		if len(failing) == 0 {
			return next, true
		}
		for _, fixed := range slices.Backward(f.clauses[failing[0]].fixes(next)) {
			if seen.add(fixed) {
				queue = append(queue, fixed)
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
	seen := subjectSet{}
	for i, c := range f.clauses {
		for n, candidate := range f.narrowest(i, c.nearMisses(control)) {
			if seen.add(candidate) {
				misses = append(misses, Miss{Subject: candidate, Plainest: n == 0})
			}
		}
	}
	return misses
}

// narrowest keeps the candidates that fail the one clause alone, or else those that fail it at all.
func (f Filter) narrowest(clause int, candidates []Subject) []Subject {
	var alone, withOthers []Subject
	for _, candidate := range candidates {
		switch failing := f.failing(candidate); {
		case slices.Equal(failing, []int{clause}):
			alone = append(alone, candidate)
		case slices.Contains(failing, clause):
			withOthers = append(withOthers, candidate)
		}
	}
	if len(alone) == 0 {
		return withOthers
	}
	return alone
}

// broken returns one plain miss, or the subject if there is none. To derive all would multiply with each level of anyOf.
func (f Filter) broken(s Subject) Subject {
	for i, c := range f.clauses {
		var candidates []Subject
		if branches, ok := c.(anyOfClause); ok {
			candidates = []Subject{branches.breakAll(s)}
		} else {
			candidates = c.nearMisses(s)
		}
		if misses := f.narrowest(i, candidates); len(misses) > 0 {
			return misses[0]
		}
	}
	return s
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

type subjectSet map[[sha256.Size]byte]bool

// add reports whether the subject is new.
func (set subjectSet) add(s Subject) bool {
	if len(s.NamespaceLabels) == 0 {
		s.NamespaceLabels = nil
	}
	text, _ := json.Marshal([]any{s.Object.Object, s.NamespaceLabels})
	sum := sha256.Sum256(text)
	isNew := !set[sum]
	set[sum] = true
	return isNew
}
