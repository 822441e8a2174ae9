package loops

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// surroundings is when other parties changed objects of the kinds that the operator lists or watches.
type surroundings struct {
	// unrelated are the changes to objects that lead back neither to a copy nor to the operator.
	unrelated                    moments
	inNamespace, podsInNamespace map[string]moments
	// ofCopies are the changes to the objects of any copy.
	ofCopies moments
	// delivered are those to a shared cluster's own objects, which the harness may not see itself.
	delivered moments
}

func surroundingsOf(run *rule.Run) surroundings {
	s := surroundings{inNamespace: map[string]moments{}, podsInNamespace: map[string]moments{}, delivered: foreignDeliveries(run)}
	var unrelated []*history.Version
	for _, object := range watchedObjects(run) {
		for _, version := range changesByOthers(run, object) {
			if len(object.Related) > 0 {
				s.ofCopies = append(s.ofCopies, version.Moment)
			} else if !comesWithNamespace(object) && !descendsFromOperator(run, object) {
				unrelated = append(unrelated, version)
			}
		}
	}
	slices.SortFunc(s.ofCopies, bySeq)
	slices.SortFunc(unrelated, func(x, y *history.Version) int { return x.Seq - y.Seq })
	for _, version := range unrelated {
		namespace := version.Object.Namespace
		s.unrelated, s.inNamespace[namespace] = append(s.unrelated, version.Moment), append(s.inNamespace[namespace], version.Moment)
		if version.Object.Is("pods") {
			s.podsInNamespace[namespace] = append(s.podsInNamespace[namespace], version.Moment)
		}
	}
	return s
}

func watchedObjects(run *rule.Run) (objects []*history.Object) {
	seen := map[schema.GroupResource]bool{}
	for _, use := range run.Uses {
		resource := use.GroupResource()
		if (use.Verb == "list" || use.Verb == "watch") && !use.IsLease() && !use.IsEvent() && !seen[resource] {
			objects, seen[resource] = append(objects, run.Resource(resource).Objects...), true
		}
	}
	return objects
}

// changesByOthers leaves out what may be a fight: changes to an object that the operator writes, unless it is a copy's.
func changesByOthers(run *rule.Run, object *history.Object) []*history.Version {
	mayBeFight := len(object.Related) == 0 && len(run.OwnWrites(object.Writes)) > 0
	return slices.DeleteFunc(slices.Clone(object.Versions), func(version *history.Version) bool {
		comesOrGoes := version.Previous == nil || version.Deleted
		return !isReal(version) || mayBeFight && !comesOrGoes || !isAnothers(run, object, version) ||
			beginsDeletion(version) && askedToDelete(run, object, version)
	})
}

// comesWithNamespace is true of what the control plane puts in each one.
func comesWithNamespace(object *history.Object) bool {
	return object.Is("configmaps") && object.Name == "kube-root-ca.crt" || object.Is("serviceaccounts") && object.Name == "default"
}

func descendsFromOperator(run *rule.Run, object *history.Object) bool {
	family := append(run.Ancestors(object, object.Latest().Lineage), object)
	return slices.ContainsFunc(family, func(each *history.Object) bool { return each.Creator == run.Operator })
}

// foreignDeliveries lists when a shared cluster gave the operator a reason to write. An echo of its own write is none.
func foreignDeliveries(run *rule.Run) (changes moments) {
	seen := map[history.Delivered]bool{}
	for _, delivery := range run.ForeignDeliveries {
		if !seen[delivery.Entry] && !isOwnVersion(run, delivery.Entry) {
			changes = append(changes, delivery.Moment)
		}
		seen[delivery.Entry] = true
	}
	return changes
}

func isOwnVersion(run *rule.Run, delivered history.Delivered) bool {
	version := delivered.Object.At(delivered.ResourceVersion)
	if version == nil || version.ResourceVersion != delivered.ResourceVersion {
		return false
	}
	author := delivered.Object.Author(version)
	return author != nil && author.Operator == run.Operator
}
