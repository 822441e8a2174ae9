package deep

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Stale lists where the children of an edited copy are still those of its earlier spec. earlier and fresh are copies that were created
// with that spec and with the new one. What is in neither comes from the copy's name or from its past, as a hash or a revision does.
func Stale(earlier, fresh, edited State) (differences []ledger.Difference) {
	for key := range sets.KeySet(earlier).Union(sets.KeySet(fresh)) {
		was, wasThere := earlier[key]
		wanted, isWanted := fresh[key]
		got, isThere := edited[key]
		had, wants, has := earlier.count(key), fresh.count(key), edited.count(key)
		switch {
		case wasThere && isWanted && isThere && (got.isChild || got.isClaim) && has <= max(had, wants):
			differences = append(differences, staleFields(was, wanted, got)...)
		case wanted.isChild && !isThere && has < wants && has <= had:
			differences = append(differences, ledger.Difference{Object: key.Collection(), Op: ledger.Remove})
		case was.isChild && !isWanted && isThere && has > had:
			differences = append(differences, ledger.Difference{Object: got.ref, Op: ledger.Add, Excuse: "it may be a history that the operator keeps"})
		case was.isChild && !isWanted && has > wants && has == had:
			differences = append(differences, ledger.Difference{Object: edited.example(key), Op: ledger.Add})
		}
	}
	for i, difference := range differences {
		if difference.Op != ledger.Remove && (difference.Object.IsSecret() && difference.Path == "" || difference.Object.Is("persistentvolumeclaims")) {
			differences[i].Excuse = "it holds data"
		}
	}
	return sorted(differences)
}

// Children leaves the copy itself and its companions out.
func (s State) Children() State {
	children := maps.Clone(s)
	maps.DeleteFunc(children, func(_ ledger.Ref, m member) bool { return !m.isChild && !m.isClaim })
	return children
}

// HasOtherConditions reports whether its copy has a condition that the other's lacks, or has with another status.
func (s State) HasOtherConditions(other State) bool {
	for key, m := range s {
		for path, value := range m.fields {
			isStatus := path.Within("/status/conditions") && strings.HasSuffix(string(path), "/status")
			if isStatus && !m.isChild && other[key].fields[path] != value {
				return true
			}
		}
	}
	return false
}

// Lacks lists the kinds of which it has fewer children than another state.
func (s State) Lacks(other State) (differences []ledger.Difference) {
	for key := range other {
		if s.count(key) < other.count(key) {
			differences = append(differences, ledger.Difference{Object: key.Collection(), Op: ledger.Remove})
		}
	}
	return sorted(differences)
}

// count is that of the children of a key's kind.
func (s State) count(like ledger.Ref) (n int) {
	for key, m := range s {
		if m.isChild && key.GroupResource() == like.GroupResource() {
			n++
		}
	}
	return n
}

// example names the child under a key, or only its kind if its name is generated.
func (s State) example(key ledger.Ref) ledger.Ref {
	if m, found := s[key]; found {
		return m.ref
	}
	return key.Collection()
}

func staleFields(earlier, fresh, edited member) (differences []ledger.Difference) {
	inEarlier, inFresh, inEdited := branches(earlier), branches(fresh), branches(edited)
	// Where each copy has an entry of its own, such as an address, it is right to lack another's.
	hasOwnEntry := parents(inEdited.Difference(inFresh.Union(inEarlier))).Intersection(parents(inEarlier.Difference(inFresh.Union(inEdited))))
	for path := range inFresh.Union(inEdited) {
		was, wasSet := earlier.fields[path]
		wanted, isWanted := fresh.fields[path]
		got, isSet := edited.fields[path]
		isDoubled := isSet && !isWanted && strings.Contains(string(path), again)
		isLeftOut := path.Within("/status") || earlier.leavesOut(path) || fresh.leavesOut(path) || edited.leavesOut(path)
		if isLeftOut || !isDoubled && (got != was || isSet != wasSet || got == wanted && isSet == isWanted) {
			continue
		}
		difference := ledger.Difference{Object: edited.ref, Path: path, Op: ledger.Replace}
		if !isWanted {
			difference.Op, difference.Path = ledger.Add, outermost(path, inFresh)
		} else if !isSet {
			difference.Op, difference.Path = ledger.Remove, outermost(path, inEdited)
		}
		if difference.Op != ledger.Remove || !hasOwnEntry.Has(parentOf(difference.Path)) {
			differences = append(differences, difference)
		}
	}
	return differences
}

// branches has the path of each value, and of all that it lies in.
func branches(m member) sets.Set[pointer.Pointer] {
	paths := sets.New[pointer.Pointer]()
	for path := range m.fields {
		for ; path != "" && !paths.Has(path); path = parentOf(path) {
			paths.Insert(path)
		}
	}
	return paths
}

// outermost names an entry that is absent as a whole, in place of each of its values.
func outermost(path pointer.Pointer, present sets.Set[pointer.Pointer]) pointer.Pointer {
	for {
		parent := parentOf(path)
		if parent == "" || present.Has(parent) {
			return path
		}
		path = parent
	}
}

func parents(paths sets.Set[pointer.Pointer]) sets.Set[pointer.Pointer] {
	all := sets.New[pointer.Pointer]()
	for path := range paths {
		all.Insert(parentOf(path))
	}
	return all
}

func parentOf(path pointer.Pointer) pointer.Pointer {
	return path[:strings.LastIndexByte(string(path), '/')]
}
