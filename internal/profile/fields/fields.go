// Package fields lists the fields of a custom resource's spec, each with values to try.
package fields

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

const (
	// MaxFields bounds a run on a huge schema. Those nearest to the top are tried.
	MaxFields = 300
	// maxDepth ends the walk through a type that holds itself, which a CRD spells out level by level.
	maxDepth = 8
)

type schema = apiextensionsv1.JSONSchemaProps

// Field is one thing to set, change and remove.
type Field struct {
	Path pointer.Pointer
	// Values are candidates, the likeliest first, of which Wanted are to be tried. With none the field is only removed.
	Values []any
	Wanted int
	// LeftOut, if set, says why it is not tried.
	LeftOut string
	// needs has what must be set along with it: the `enabled` that it is behind, and what its parents require.
	needs map[pointer.Pointer]any
}

// Choice is the profile's word on a field, and on all below it.
type Choice struct {
	Path   pointer.Pointer
	Values []any
	Skip   string
}

// Name is the field's as kubectl writes it.
func (f Field) Name() string { return strings.Join(f.Path.Keys(), ".") }

// With returns a copy of the sample in which the field has a value, or for nil has none.
func (f Field) With(sample map[string]any, value any) map[string]any {
	object := runtime.DeepCopyJSON(sample)
	if value == nil {
		f.Path.Remove(object)
		return object
	}
	for _, path := range slices.Sorted(maps.Keys(f.needs)) {
		path.Set(object, runtime.DeepCopyJSONValue(f.needs[path]))
	}
	f.Path.Set(object, runtime.DeepCopyJSONValue(value))
	return object
}

// Sources are what values are taken from, beside the schema.
type Sources struct {
	Sample   map[string]any
	Examples []map[string]any
	Choices  []Choice
}

// Of walks the schema of a spec. The result depends on nothing but the arguments.
func Of(spec apiextensionsv1.JSONSchemaProps, sources Sources) []Field {
	w := &walker{Sources: sources}
	w.walk("/spec", spec, nil, false)
	for _, choice := range sources.Choices {
		if !slices.ContainsFunc(w.found, func(f Field) bool { return f.Path == choice.Path }) {
			w.found = append(w.found, choice.field(nil))
		}
	}
	depth := func(f Field) int { return strings.Count(string(f.Path), "/") }
	slices.SortStableFunc(w.found, func(a, b Field) int { return depth(a) - depth(b) })
	tried := 0
	for i := range w.found {
		if w.found[i].LeftOut != "" {
			continue
		}
		if tried++; tried > MaxFields {
			w.found[i].LeftOut = fmt.Sprintf("only the %d fields nearest to the top are tried", MaxFields)
		}
	}
	return w.found
}

func (c Choice) field(needs map[pointer.Pointer]any) Field {
	return Field{Path: c.Path, Values: c.Values, Wanted: len(c.Values), LeftOut: c.Skip, needs: needs}
}

type walker struct {
	Sources
	found []Field
}

// walk takes only what the sample has where onlySample is set, as within one of Kubernetes' own types.
func (w *walker) walk(at pointer.Pointer, s schema, needs map[pointer.Pointer]any, onlySample bool) {
	current, isInSample := at.Get(w.Sample)
	if i := slices.IndexFunc(w.Choices, func(c Choice) bool { return c.Path == at }); i >= 0 {
		w.found = append(w.found, w.Choices[i].field(needs))
		return
	}
	if onlySample && !isInSample {
		return
	}
	field := Field{Path: at, Wanted: 2, needs: needs}
	known := knownValues(at, s, current)
	switch {
	case len(at.Keys()) > maxDepth && !isInSample:
		field.LeftOut = fmt.Sprintf("it lies more than %d levels deep", maxDepth)
	case known != nil && at != "/spec":
		field.Values, onlySample = known, true
	case len(s.Properties) > 0, onlySample && !takesAnyValue(at, s):
		field.Wanted = 0
	default:
		field.Values, field.Wanted = valuesOf(at, s, current, w.inExamples(at))
	}
	if field.Wanted > 0 && len(field.Values) == 0 {
		field.LeftOut = cmp.Or(field.LeftOut, "handsoff knows no value for it; give some under `fields`")
	}
	isItem := strings.HasSuffix(string(at), "/0")
	if (field.Wanted > 0 || isInSample && at != "/spec") && !isItem {
		w.found = append(w.found, field)
	}
	if field.LeftOut == "" {
		w.descend(at, s, current, needs, onlySample)
	}
}

// takesAnyValue is for a field within one of Kubernetes' own types. A made-up entry in one of its lists
// or maps is seldom valid, and nor is a request that is raised without its limit.
func takesAnyValue(at pointer.Pointer, s schema) bool {
	if s.Type == "array" || s.Type == "object" {
		return holdsLabels.MatchString(string(at))
	}
	return !strings.HasSuffix(string(at), "/requests/cpu") && !strings.HasSuffix(string(at), "/requests/memory")
}

func (w *walker) descend(at pointer.Pointer, s schema, current any, needs map[pointer.Pointer]any, onlySample bool) {
	if items, _ := current.([]any); len(items) > 0 && s.Items != nil && s.Items.Schema != nil && len(s.Items.Schema.Properties) > 0 {
		w.walk(at.Child("0"), *s.Items.Schema, needs, onlySample)
	}
	if entries, _ := current.(map[string]any); onlySample && valueSchema(s) != nil {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			w.walk(at.Child(key), *valueSchema(s), needs, true)
		}
	}
	inner := map[pointer.Pointer]any{}
	maps.Copy(inner, needs)
	for _, name := range s.Required {
		if _, isSet := at.Child(name).Get(w.Sample); !isSet && s.Properties[name].Default == nil {
			inner[at.Child(name)] = someValue(at.Child(name), s.Properties[name], 0)
		}
	}
	for _, gate := range gates {
		if s.Properties[gate].Type == "boolean" {
			inner[at.Child(gate)] = true
		}
	}
	isWholeObject := has(s, "apiVersion") && has(s, "spec")
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !isWholeObject || name == "metadata" || name == "spec" {
			w.walk(at.Child(name), s.Properties[name], inner, onlySample)
		}
	}
}

// gates are the names of a boolean that switches its siblings on.
var gates = []string{"enabled", "enable"}

func (w *walker) inExamples(at pointer.Pointer) (values []any) {
	for _, example := range w.Examples {
		if value, found := at.Get(example); found {
			values = append(values, value)
		}
	}
	return values
}
