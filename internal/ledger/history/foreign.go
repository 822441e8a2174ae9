package history

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Delivered is one version of an object, as the operator was sent it.
type Delivered struct {
	Object          *Object
	ResourceVersion uint64
}

// isForeignMatch reports whether an object that the run did not make passes a filter, or has passed one.
func (h *History) isForeignMatch(object *Object) bool {
	latest := object.Latest()
	return latest != nil && (latest.IsMatch() || latest.LeftFilter > 0) && !h.MadeByRun(object)
}

// OfForeignMatch reports whether an object with that lineage is a match that the run did not make, or descends from one.
func (h *History) OfForeignMatch(object *Object, lineage ledger.Lineage) bool {
	family := append(h.Ancestors(object, lineage), object)
	return !slices.ContainsFunc(family, h.MadeByRun) && slices.ContainsFunc(family, h.isForeignMatch)
}

// NamesForeignMatch reports whether an object that no watch covers is named after such a match beside it, or has its name in a label.
func (h *History) NamesForeignMatch(object *Object) bool {
	latest := object.Latest()
	if latest == nil || latest.Why != "" {
		return false
	}
	labelled := map[string]bool{}
	for key, value := range latest.Labels {
		labelled[value] = labelled[value] || key != corev1.LabelMetadataName
	}
	for _, match := range h.objects {
		namedAfter := match.Namespace == object.Namespace && strings.Contains("-"+object.Name+"-", "-"+match.Name+"-")
		if (namedAfter || labelled[match.Name]) && h.isForeignMatch(match) {
			return true
		}
	}
	return false
}

// ForeignTargets lists what a write would change that the run did not make, or the child that it would give to a match of that sort.
func (h *History) ForeignTargets(request ledger.Request) (targets []ledger.Ref) {
	for _, w := range h.Foresee(request) {
		// To create a Binding is to change a pod.
		creates := w.IsCreate() && !w.Object.Is("bindings")
		switch {
		case h.MadeByRun(w.Target), len(w.Related) > 0 && !w.Target.Exists():
		case !h.IsAbsent(w.Target) && !creates:
			targets = append(targets, w.Target.Ref)
		case w.MayCreate() && slices.ContainsFunc(h.Ancestors(w.Target, w.Lineage), h.isForeignMatch):
			targets = append(targets, w.Target.Ref)
		}
	}
	return targets
}
