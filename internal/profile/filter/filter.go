// Package filter evaluates a watch's filter, and derives from it the control
// that passes and the decoys that narrowly fail.
package filter

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Spec is a filter as the profile gives it.
type Spec struct {
	Labels            Selector `json:"labels"`
	Annotations       Selector `json:"annotations"`
	Fields            Selector `json:"fields"`
	Namespaces        []string `json:"namespaces"`
	ExcludeNamespaces []string `json:"excludeNamespaces"`
	NamespaceLabels   Selector `json:"namespaceLabels"`
	Names             []string `json:"names"`
	AnyOf             []Spec   `json:"anyOf"`
	Expression        string   `json:"expression"`
}

// Subject is all that a filter looks at.
type Subject struct {
	Object          *unstructured.Unstructured
	NamespaceLabels map[string]string
}

// Clone returns a subject that shares nothing with s.
func (s Subject) Clone() Subject {
	return Subject{Object: s.Object.DeepCopy(), NamespaceLabels: maps.Clone(s.NamespaceLabels)}
}

func (s Subject) namespaceLabel(key string) (string, bool) {
	if key == corev1.LabelMetadataName {
		return s.Object.GetNamespace(), true
	}
	value, ok := s.NamespaceLabels[key]
	return value, ok
}

// A clause is one condition. Its proposals need not be right: Filter tests each.
type clause interface {
	// violation says how the subject fails the clause, or is empty.
	violation(Subject) string
	// state says how a subject meets the clause.
	state(Subject) string
	// fixes proposes changed subjects that may pass.
	fixes(Subject) []Subject
	// nearMisses proposes changed subjects that may fail, the plainest first.
	nearMisses(Subject) []Subject
	String() string
}

// Filter holds when all its clauses do. The zero Filter matches everything.
type Filter struct {
	clauses []clause
}

// Empty reports whether the filter has no clause.
func (f Filter) Empty() bool { return len(f.clauses) == 0 }

// Matches reports whether the subject passes.
func (f Filter) Matches(s Subject) bool { return len(f.failing(s)) == 0 }

// Why says how the subject fails the filter, or is empty.
func (f Filter) Why(s Subject) string {
	var reasons []string
	for _, c := range f.clauses {
		if reason := c.violation(s); reason != "" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, ", and ")
}

// FailAlike reports whether two subjects fail just the same clauses.
func (f Filter) FailAlike(a, b Subject) bool { return slices.Equal(f.failing(a), f.failing(b)) }

func (f Filter) String() string {
	parts := make([]string, len(f.clauses))
	for i, c := range f.clauses {
		parts[i] = c.String()
	}
	return strings.Join(parts, " and ")
}

// MayRead goes by the filter's text, since an expression's paths are not known.
func (f Filter) MayRead(field string) bool { return strings.Contains(f.String(), field) }

// FieldPaths lists the dotted paths that the filter's `fields` name.
func (f Filter) FieldPaths() []string { return f.keysOf(fields) }

// LabelKeys lists those that the filter's `labels` name.
func (f Filter) LabelKeys() []string { return f.keysOf(labels) }

func (f Filter) keysOf(from source) (keys []string) {
	for _, c := range f.clauses {
		switch c := c.(type) {
		case keyClause:
			if c.source == from {
				keys = append(keys, c.key)
			}
		case anyOfClause:
			for _, branch := range c {
				keys = append(keys, branch.keysOf(from)...)
			}
		}
	}
	return keys
}

func (f Filter) failing(s Subject) []int {
	var indexes []int
	for i, c := range f.clauses {
		if c.violation(s) != "" {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
