package profile

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// The variables that stand, in a sample, for each copy's own name and namespace.
const (
	NameVariable      = "$(NAME)"
	NamespaceVariable = "$(NAMESPACE)"
)

// Draft is a copy of a sample before it is placed. Its name and its namespace
// hold filter.Token where the filter leaves room for it.
type Draft struct {
	filter.Subject
	// Companions that live beside the copy have NamespaceVariable as their namespace.
	Companions []*unstructured.Unstructured
	// Plainest marks a decoy that is the first for its clause, or the user's own.
	Plainest bool
	// Derived marks a decoy that the harness made up.
	Derived  bool
	Position yamlfile.Position

	scope filter.Scope
}

// Fixed reports whether only one copy of the draft can exist at a time.
func (d Draft) Fixed() bool {
	return !strings.Contains(d.Object.GetName()+d.Object.GetNamespace(), filter.Token)
}

// With returns the draft with another subject.
func (d Draft) With(subject filter.Subject) Draft {
	d.Subject = subject
	return d
}

// draft takes the first object for the sample and the rest for its companions. It drops their owners, which no copy has.
func (l *loader) draft(key string, objects []yamlfile.Object) (draft Draft) {
	sample := objects[0]
	for i, written := range objects {
		scope, err := l.scopeOf(written)
		l.check(key, err)
		object := written.DeepCopy()
		object.SetOwnerReferences(nil)
		if scope != filter.Namespaced {
			object.SetNamespace("")
		}
		if i == 0 {
			draft = Draft{Subject: filter.Subject{Object: object}, Position: sample.Position, scope: scope}
			continue
		}
		namespace := object.GetNamespace()
		isBeside := namespace == "" || namespace == sample.GetNamespace() || draft.scope == filter.IsNamespace && namespace == sample.GetName()
		if scope == filter.Namespaced && isBeside {
			object.SetNamespace(NamespaceVariable)
		}
		draft.Companions = append(draft.Companions, object)
	}
	return draft
}

// placements lists the draft under the names that it could take, the most isolated first.
func (d Draft) placements(home string) []Draft {
	written := d.Object.GetName()
	stem := SafeName(strings.ReplaceAll(written, NameVariable, d.Object.GetKind()))
	names := []string{stem[:min(len(stem), 20)] + "-" + filter.Token}
	if strings.Contains(written, filter.Token) {
		names = []string{written}
	} else if !strings.Contains(written, NameVariable) {
		names = append(names, written+"-"+filter.Token, written)
	}
	namespaces := []string{""}
	if d.scope == filter.Namespaced {
		namespaces = []string{home, cmp.Or(strings.ReplaceAll(d.Object.GetNamespace(), NamespaceVariable, home), home)}
	}

	var drafts []Draft
	for _, name := range names {
		for _, namespace := range namespaces {
			drafts = append(drafts, d.Named(namespace, name))
		}
	}
	return drafts
}

// Named returns a copy of the draft under another name.
func (d Draft) Named(namespace, name string) Draft {
	d.Subject = d.Clone()
	d.Object.SetNamespace(namespace)
	d.Object.SetName(name)
	return d
}

// FreeNamespace is where a copy goes when the filter does not care.
const FreeNamespace = "handsoff-" + filter.Token

func controlFrom(sample Draft, f filter.Filter) (Draft, bool) {
	for _, placed := range sample.placements(FreeNamespace) {
		if control, ok := f.Satisfy(placed.Subject); ok {
			return placed.With(control), true
		}
	}
	return Draft{}, false
}
