package profile

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// loadDecoys is a step of its own, since a decoy must fail every watch.
func (l *loader) loadDecoys() {
	for i, spec := range l.spec.Watches {
		key, watch := indexed("watches", i), &l.Watches[i]
		watch.Decoys = l.deriveDecoys(*watch)
		for key, path := range items(key+".excluded", spec.Excluded) {
			watch.Decoys = append(watch.Decoys, l.loadExcluded(key, path, *watch)...)
		}
		switch {
		case len(watch.Decoys) > 0 || !l.positions.Has(key+".filter"):
		case watch.Filter.Empty():
			l.refuse(key+".filter", "it yields no decoy, as it has no clause; give one, or remove the key")
		default:
			l.refuse(key+".filter", "it yields no decoy: nothing that can be derived from %q fails every watch; list objects that do under `excluded`",
				watch.Filter.String())
		}
	}
	for i, spec := range l.spec.Watches {
		if spec.LabelCompanions {
			l.labelCompanions(indexed("watches", i)+".labelCompanions", &l.Watches[i])
		}
	}
	l.checkUpgradeHasAWatch()
}

func (l *loader) labelCompanions(key string, watch *Watch) {
	keys := watch.Filter.LabelKeys()
	if len(keys) == 0 || len(watch.Control.Companions) == 0 {
		l.refuse(key, "it needs a filter with `labels`, and a sample with companions")
	}
	watch.Control.shareLabels(keys)
	for i := range watch.Decoys {
		watch.Decoys[i].shareLabels(keys)
	}
}

// shareLabels gives the companions the copy's own values of some labels.
func (d *Draft) shareLabels(keys []string) {
	d.Companions = lists.Map(d.Companions, (*unstructured.Unstructured).DeepCopy)
	for _, companion := range d.Companions {
		for _, key := range keys {
			path := pointer.To("metadata", "labels", key)
			path.Remove(companion.Object)
			if value, has := d.Object.GetLabels()[key]; has {
				path.Set(companion.Object, value)
			}
		}
	}
}

func (l *loader) deriveDecoys(watch Watch) (decoys []Draft) {
	control := watch.Control
	for _, miss := range watch.Filter.NearMisses(control.Subject) {
		// A namespace with a fixed name cannot carry two sets of labels at once.
		sharesFixedNamespace := miss.Object.GetNamespace() == control.Object.GetNamespace() &&
			!strings.Contains(control.Object.GetNamespace(), filter.Token)
		if sharesFixedNamespace && !maps.Equal(miss.NamespaceLabels, control.NamespaceLabels) || len(l.Matching(miss.Subject)) > 0 {
			continue
		}
		decoy := control.With(miss.Subject)
		decoy.Plainest, decoy.Derived = miss.Plainest, true
		decoys = append(decoys, decoy)
	}
	return decoys
}

// loadExcluded reads decoys that the user wrote. Each object of the watch's kind
// is one. Objects of other kinds that follow it are its companions.
func (l *loader) loadExcluded(key, path string, watch Watch) (decoys []Draft) {
	var groups [][]yamlfile.Object
	for _, object := range l.read(key, path) {
		switch {
		case object.GroupVersionKind().GroupKind() == watch.Kind.GroupKind():
			groups = append(groups, []yamlfile.Object{object})
		case len(groups) == 0:
			l.refuse(key, "%s is a %s, and the watch's sample is a %s", object.Position, object.GetKind(), watch.Kind.Kind)
		default:
			groups[len(groups)-1] = append(groups[len(groups)-1], object)
		}
	}
	for _, group := range groups {
		written := l.draft(key, group)
		decoy, ok := l.placeExcluded(written, watch)
		if !ok {
			l.refuse(key, "%s: %s %s passes the filter, so it cannot be a decoy", written.Position, watch.Kind.Kind, written.Object.GetName())
		}
		decoys = append(decoys, decoy)
	}
	return decoys
}

// placeExcluded isolates a user's decoy as far as it can without changing why it is excluded.
func (l *loader) placeExcluded(written Draft, watch Watch) (Draft, bool) {
	control := watch.Control
	written.Plainest, written.NamespaceLabels = true, control.NamespaceLabels
	if len(written.Companions) == 0 {
		written.Companions = control.Companions
	}
	written.Object.SetName(strings.ReplaceAll(written.Object.GetName(), NameVariable, control.Object.GetName()))

	placements := written.placements(control.Object.GetNamespace())
	asWritten := placements[len(placements)-1]
	for _, placed := range placements {
		if watch.Filter.FailAlike(placed.Subject, asWritten.Subject) && len(l.Matching(placed.Subject)) == 0 {
			return placed, true
		}
	}
	return Draft{}, false
}
