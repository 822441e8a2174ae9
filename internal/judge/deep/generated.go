package deep

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// compareGenerated takes the lists and maps of an object in which every undisturbed copy has an entry that no other has,
// as each Pod has its volume kube-api-access-XXXXX. It counts such entries, and returns those of the tried copy.
func compareGenerated(undisturbed []Outcome, tried Outcome, key ledger.Ref) (generated []pointer.Pointer, differences []ledger.Difference) {
	var references []map[pointer.Pointer][]pointer.Pointer
	for i, o := range undisturbed {
		references = append(references, uniqueEntries(o, slices.Concat(undisturbed[:i], undisturbed[i+1:]), key))
	}
	got := uniqueEntries(tried, undisturbed, key)
	for parent := range references[0] {
		var counts []int
		for _, unique := range references {
			counts = append(counts, len(unique[parent]))
		}
		if slices.Min(counts) == 0 {
			continue
		}
		generated = append(generated, got[parent]...)
		if slices.Min(counts) == slices.Max(counts) && len(got[parent]) != counts[0] {
			differences = append(differences, ledger.Difference{Object: tried.After[key].ref, Path: parent, Op: ledger.Replace})
		}
	}
	return generated, differences
}

// uniqueEntries returns the entries that none of the others has, by their list or map.
func uniqueEntries(of Outcome, others []Outcome, key ledger.Ref) map[pointer.Pointer][]pointer.Pointer {
	known := sets.New[pointer.Pointer]()
	for _, other := range others {
		for path := range other.After[key].fields {
			keys := path.Keys()
			for depth := range keys {
				known.Insert(pointer.To(keys[:depth+1]...))
			}
		}
	}
	unique := map[pointer.Pointer][]pointer.Pointer{}
	for path := range of.After[key].fields {
		var parent pointer.Pointer
		for _, name := range path.Keys() {
			entry := parent.Child(name)
			if !known.Has(entry) {
				unique[parent] = sets.List(sets.New(unique[parent]...).Insert(entry))
				break
			}
			parent = entry
		}
	}
	return unique
}
