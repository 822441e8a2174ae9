package probe

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

type selectors struct{ labels, fields string }

// zeroValue finds a term that the API server also applies to an absent field, as a filter does not.
var zeroValue = regexp.MustCompile(`=(false|0)?(,|$)|\\`)

// selection returns a filter that passes all that the views of one resource select, and the selectors that it had to leave out.
func selection(views []history.View, scope filter.Scope) (spec filter.Spec, untranslated []string) {
	compiles := func(spec filter.Spec) bool {
		_, mistake := filter.Compile(spec, scope)
		return mistake == nil
	}
	namespaces := map[selectors][]string{}
	for _, view := range views {
		key := selectors{view.LabelSelector, view.FieldSelector}
		if key.fields == "" && view.Object.Name != "" {
			key.fields = "metadata.name=" + view.Object.Name
		}
		if key.fields == "metadata.namespace="+view.Object.Namespace {
			// The view's namespace says that already.
			key.fields = ""
		}
		if !compiles(filter.Spec{Labels: selector(key.labels)}) {
			untranslated, key.labels = append(untranslated, key.labels), ""
		}
		if zeroValue.MatchString(key.fields) || !compiles(filter.Spec{Fields: selector(key.fields)}) {
			untranslated, key.fields = append(untranslated, key.fields), ""
		}
		namespaces[key] = append(namespaces[key], view.Object.Namespace)
	}
	untranslated = distinct(untranslated)

	for _, key := range slices.SortedFunc(maps.Keys(namespaces), func(a, b selectors) int {
		return cmp.Or(cmp.Compare(a.labels, b.labels), cmp.Compare(a.fields, b.fields))
	}) {
		branch := filter.Spec{Labels: selector(key.labels), Fields: selector(key.fields)}
		if !slices.Contains(namespaces[key], "") {
			branch.Namespaces = distinct(namespaces[key])
		} else if key == (selectors{}) {
			return filter.Spec{}, untranslated
		}
		spec.AnyOf = append(spec.AnyOf, branch)
	}
	if len(spec.AnyOf) == 1 {
		return spec.AnyOf[0], untranslated
	}
	return spec, untranslated
}

func selector(text string) filter.Selector {
	if text == "" {
		return nil
	}
	return filter.Selector{"": text}
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
