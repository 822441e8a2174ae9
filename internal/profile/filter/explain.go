package filter

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// Because says how a passing subject meets each clause.
func (f Filter) Because(s Subject) string {
	reasons := make([]string, len(f.clauses))
	for i, c := range f.clauses {
		reasons[i] = c.state(s)
	}
	return strings.Join(slices.Compact(reasons), ", and ")
}

// KeysBeyond names the labels and annotations that the subject has and the control has not.
func (s Subject) KeysBeyond(control Subject) []string {
	var names []string
	add := func(from source, own, others map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(own)) {
			if _, shared := others[key]; !shared {
				names = append(names, fmt.Sprintf("%s %s", from, key))
			}
		}
	}
	add(labels, s.Object.GetLabels(), control.Object.GetLabels())
	add(annotations, s.Object.GetAnnotations(), control.Object.GetAnnotations())
	add(namespaceLabels, s.NamespaceLabels, control.NamespaceLabels)
	return names
}

func (c keyClause) state(s Subject) string {
	value, present := c.read(s)
	return c.words(s, value, present)
}

// words withholds a Secret's data, since reasons are printed and published.
func (c keyClause) words(s Subject, value string, present bool) string {
	at := c.locate(c.key)
	mayHoldData := at.Within("/data") || at.Within("/stringData") || c.key == corev1.LastAppliedConfigAnnotation ||
		at == "/metadata" || at == "/metadata/annotations"
	switch {
	case !present:
		return fmt.Sprintf("%s %s is absent", c.source, c.key)
	case mayHoldData && redact.IsSecret(s.Object) && c.holds(value, present):
		return fmt.Sprintf("%s %s has a value that passes", c.source, c.key)
	case mayHoldData && redact.IsSecret(s.Object):
		return fmt.Sprintf("%s %s has a value that fails", c.source, c.key)
	}
	return fmt.Sprintf("%s %s is %q", c.source, c.key, shortened(value))
}

// shortened ends in an ellipsis, by which masking knows the beginning of a secret.
func shortened(value string) string {
	if start := fmt.Sprintf("%.40s", value); start != value {
		return start + "..."
	}
	return value
}

func (c globClause) state(Subject) string {
	if c.exclude {
		return fmt.Sprintf("%s is not excluded by %s", c.noun(), strings.Join(c.patterns, " or "))
	}
	return fmt.Sprintf("%s matches %s", c.noun(), strings.Join(c.patterns, " or "))
}

func (c anyOfClause) state(s Subject) string {
	for _, branch := range c {
		if branch.Matches(s) {
			return branch.Because(s)
		}
	}
	return c.violation(s)
}

func (c Expression) state(Subject) string { return c.String() + " holds" }
