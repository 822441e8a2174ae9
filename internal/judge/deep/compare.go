package deep

import (
	"cmp"
	"maps"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Outcome is a copy before one input, and now.
type Outcome struct {
	Before, After State
	// Way has the operator's writes since then that made or deleted a child.
	Way []*history.Write
}

// Compare lists how an outcome differs from those of undisturbed copies, of which there must be two or more.
// What those disagree on, such as a hash of the name, cannot be expected; but it can be expected to be there, and to have changed.
func Compare(undisturbed []Outcome, tried Outcome) []ledger.Difference {
	var differences []ledger.Difference
	common := func(key ledger.Ref) bool {
		return all(undisturbed, func(o Outcome) bool { return o.After[key].fields != nil })
	}
	for key := range undisturbed[0].After {
		if !common(key) {
			continue
		}
		got, exists := tried.After[key]
		if !exists {
			differences = append(differences, ledger.Difference{Object: key, Op: ledger.Remove})
			continue
		}
		generated, miscounted := compareGenerated(undisturbed, tried, key)
		differences = append(differences, miscounted...)
		paths := slices.AppendSeq(slices.Collect(maps.Keys(got.fields)), maps.Keys(undisturbed[0].After[key].fields))
		paths = slices.DeleteFunc(paths, func(path pointer.Pointer) bool { return slices.ContainsFunc(generated, path.Within) })
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			if op := compareField(undisturbed, tried, key, path); op != "" {
				differences = append(differences, ledger.Difference{Object: got.ref, Path: path, Op: op})
			}
		}
	}
	differences = append(differences, compareCounts(undisturbed, tried, common)...)
	return sorted(differences)
}

func sorted(differences []ledger.Difference) []ledger.Difference {
	slices.SortFunc(differences, func(a, b ledger.Difference) int {
		return cmp.Or(cmp.Compare(a.Object.Resource, b.Object.Resource), cmp.Compare(a.Object.Path(), b.Object.Path()), cmp.Compare(a.Path, b.Path))
	})
	return slices.Compact(differences)
}

func compareField(undisturbed []Outcome, tried Outcome, key ledger.Ref, path pointer.Pointer) ledger.Op {
	has := func(o Outcome) bool {
		_, found := o.After[key].fields[path]
		return found
	}
	value := func(o Outcome) string { return o.After[key].fields[path] }
	changed := func(o Outcome) bool { return o.Before[key].fields[path] != value(o) }
	switch {
	case !agree(undisturbed, has), tried.After[key].leavesOut(path), undisturbed[0].After[key].leavesOut(path):
	case has(tried) && !has(undisturbed[0]):
		return ledger.Add
	case !has(tried) && has(undisturbed[0]):
		return ledger.Remove
	case agree(undisturbed, value) && value(tried) != value(undisturbed[0]), all(undisturbed, changed) && !changed(tried):
		return ledger.Replace
	}
	return ""
}

// compareCounts takes the objects whose names differ from copy to copy, as generated ones do.
func compareCounts(undisturbed []Outcome, tried Outcome, common func(ledger.Ref) bool) (differences []ledger.Difference) {
	examples := map[schema.GroupResource]ledger.Ref{}
	for _, o := range []Outcome{undisturbed[0], tried} {
		for _, key := range slices.SortedFunc(maps.Keys(o.After), func(a, b ledger.Ref) int { return cmp.Compare(a.Path(), b.Path()) }) {
			if !common(key) {
				examples[key.GroupResource()] = o.After[key].ref
			}
		}
	}
	for resource, example := range examples {
		count := func(o Outcome) (n int) {
			for key := range o.After {
				if key.GroupResource() == resource && !common(key) {
					n++
				}
			}
			return n
		}
		switch want := count(undisturbed[0]); {
		case !agree(undisturbed, count):
		case count(tried) > want:
			differences = append(differences, ledger.Difference{Object: example, Op: ledger.Add})
		case count(tried) < want:
			differences = append(differences, ledger.Difference{Object: example.Collection(), Op: ledger.Remove})
		}
	}
	return differences
}

// Detours lists the kinds of child of which more were made or deleted on the way than for any undisturbed copy.
func Detours(undisturbed []Outcome, tried Outcome) (differences []ledger.Difference) {
	for _, w := range tried.Way {
		count := func(o Outcome) (n int) {
			for _, other := range o.Way {
				if other.Deletes() == w.Deletes() && other.Object.GroupResource() == w.Object.GroupResource() {
					n++
				}
			}
			return n
		}
		difference := ledger.Difference{Object: w.Object.Collection(), Op: ledger.MoreCreated}
		if w.Deletes() {
			difference.Op = ledger.MoreDeleted
		}
		if all(undisturbed, func(o Outcome) bool { return count(o) < count(tried) }) && !slices.Contains(differences, difference) {
			differences = append(differences, difference)
		}
	}
	return differences
}

func all(outcomes []Outcome, holds func(Outcome) bool) bool {
	return !slices.ContainsFunc(outcomes, func(o Outcome) bool { return !holds(o) })
}

func agree[T comparable](outcomes []Outcome, on func(Outcome) T) bool {
	return all(outcomes, func(o Outcome) bool { return on(o) == on(outcomes[0]) })
}
