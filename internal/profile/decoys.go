package profile

import (
	"maps"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

func (l *loader) loadDecoys(key string, spec watchSpec, watch *Watch) error {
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
		watch.Decoys = append(watch.Decoys, decoy)
	}

	for i, path := range spec.Excluded {
		written, err := l.loadExcluded(indexed(key+".excluded", i), path, *watch)
		if err != nil {
			return err
		}
		watch.Decoys = append(watch.Decoys, written...)
	}

	switch {
	case len(watch.Decoys) > 0 || !l.positions.Has(key+".filter"):
		return nil
	case watch.Filter.Empty():
		return l.errorf(key+".filter", "it yields no decoy, as it has no clause; give one, or remove the key")
	}
	return l.errorf(key+".filter", "it yields no decoy: nothing that can be derived from %q fails every watch; list objects that do under `excluded`",
		watch.Filter.String())
}

// loadExcluded reads decoys that the user wrote. Each object of the watch's kind
// is one. Objects of other kinds that follow it are its companions.
func (l *loader) loadExcluded(key, path string, watch Watch) ([]Draft, error) {
	objects, err := l.read(key, path)
	if err != nil {
		return nil, err
	}
	var groups [][]yamlfile.Object
	for _, object := range objects {
		switch {
		case object.GroupVersionKind().GroupKind() == watch.Kind.GroupKind():
			groups = append(groups, []yamlfile.Object{object})
		case len(groups) == 0:
			return nil, l.errorf(key, "%s is a %s, and the watch's sample is a %s", object.Position, object.GetKind(), watch.Kind.Kind)
		default:
			groups[len(groups)-1] = append(groups[len(groups)-1], object)
		}
	}

	var decoys []Draft
	for _, group := range groups {
		written, err := l.draft(group)
		if err != nil {
			return nil, l.errorf(key, "%v", err)
		}
		decoy, ok := l.placeExcluded(written, watch)
		if !ok {
			return nil, l.errorf(key, "%s: %s %s passes the filter, so it cannot be a decoy",
				written.Position, watch.Kind.Kind, written.Object.GetName())
		}
		decoys = append(decoys, decoy)
	}
	return decoys, nil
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
