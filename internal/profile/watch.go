package profile

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/fields"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// Watch is one kind that the operator acts on, and the copies that test it.
type Watch struct {
	Kind    schema.GroupVersionKind
	Filter  filter.Filter
	Control Draft
	Decoys  []Draft
	// Adapted says how the sample itself fails the filter, which the control was changed for.
	Adapted string
	// Change is empty where the profile leaves the choice to the harness.
	Change     Change
	Fields     []fields.Choice
	LargeInput pointer.Pointer
	Passive    bool
	// Ready is nil where the profile leaves the working state to convention.
	Ready *filter.Expression
}

// Change names the field to edit. Values, if any, are taken in turn.
type Change struct {
	Path   pointer.Pointer
	Values []any
	// Position is where the profile names it.
	Position yamlfile.Position
}

// Matching lists the watches whose filter the subject passes.
func (p *Profile) Matching(subject filter.Subject) []int {
	var matching []int
	for i, watch := range p.Watches {
		if watch.Covers(subject) && watch.Filter.Matches(subject) {
			matching = append(matching, i)
		}
	}
	return matching
}

// Why says why no watch of the subject's kind takes it. It is empty for other kinds.
func (p *Profile) Why(subject filter.Subject) string {
	for _, watch := range p.Watches {
		if watch.Covers(subject) {
			return watch.Filter.Why(subject)
		}
	}
	return ""
}

// Covers reports whether the subject is of the watch's kind.
func (w Watch) Covers(subject filter.Subject) bool {
	return w.Kind.GroupKind() == subject.Object.GroupVersionKind().GroupKind()
}

func (l *loader) loadWatches() {
	if len(l.spec.Watches) == 0 {
		l.refuse("watches", "at least one watch with a `sample` is required")
	}
	for key, spec := range items("watches", l.spec.Watches) {
		if objects := l.read(key+".sample", spec.Sample); l.mistake == nil {
			l.Watches = append(l.Watches, l.loadWatch(key, spec, l.draft(key+".sample", objects)))
		}
	}
}

// loadWatchedKinds is loadWatches for LoadPolicy.
func (l *loader) loadWatchedKinds() {
	for key, spec := range items("watches", l.spec.Watches) {
		if objects := l.read(key+".sample", spec.Sample); l.mistake == nil {
			l.Watches = append(l.Watches, Watch{Kind: objects[0].GroupVersionKind()})
		}
	}
}

func (l *loader) loadWatch(key string, spec watchSpec, sample Draft) Watch {
	watch := Watch{Kind: sample.Object.GroupVersionKind(), LargeInput: spec.LargeInput, Passive: spec.Passive}
	l.refuseEmptyClauses(key+".filter", spec.Filter)
	var mistake *filter.SpecError
	if watch.Filter, mistake = filter.Compile(spec.Filter, sample.scope); mistake != nil {
		l.check(key+".filter."+mistake.Key, mistake.Cause)
	}
	l.check(key+".filter", watch.Filter.CheckSize())
	watch.Ready = l.loadReady(key+".ready", spec.Ready)
	if l.mistake != nil {
		return watch
	}

	var ok bool
	if watch.Control, ok = controlFrom(sample, watch.Filter); !ok {
		l.refuse(key+".filter", "it yields no control: no copy of %s passes it, as its clauses conflict or the sample's %s",
			sample.Position, watch.Filter.Why(sample.Subject))
		return watch
	}
	asWritten := sample.Named(watch.Control.Object.GetNamespace(), watch.Control.Object.GetName())
	asWritten.NamespaceLabels = watch.Control.NamespaceLabels
	watch.Adapted = watch.Filter.Why(asWritten.Subject)
	watch.Fields = l.loadFields(key+".fields", spec.Fields, watch)
	watch.Change = l.loadChange(key+".change", spec.Change, watch)
	return watch
}

// refuseEmptyClauses keeps a clause whose lines were lost from widening the filter in silence.
func (l *loader) refuseEmptyClauses(key string, spec filter.Spec) {
	for _, field := range yamlfile.Fields(reflect.TypeOf(spec)) {
		if clause := key + "." + field.Key; l.positions.Has(clause) && reflect.ValueOf(spec).FieldByIndex(field.Index).IsZero() {
			l.refuse(clause, "it is empty; give it a value, or remove the key")
		}
	}
	for key, branch := range items(key+".anyOf", spec.AnyOf) {
		l.refuseEmptyClauses(key, branch)
	}
}

func (l *loader) loadChange(key string, spec changeSpec, watch Watch) Change {
	change := Change{Path: spec.Path, Position: l.positions.At(key)}
	switch {
	case !l.positions.Has(key):
	case spec.Path == "":
		l.refuse(key, "a path is required, such as /spec/replicas")
	case len(spec.Values) > 0:
		change.Values = l.valuesAt(key, spec.Values, watch, spec.Path)
		l.checkChangeValues(key+".values", change, watch)
	default:
		current, found := spec.Path.Get(watch.Control.Object.Object)
		switch current.(type) {
		case map[string]any, []any:
			l.refuse(key, "%s holds more than one value; point at one of them, or give `values`", spec.Path)
		}
		if !found && !spec.Path.Within("/metadata/annotations") && !spec.Path.Within("/metadata/labels") {
			l.refuse(key, "%s has no field %s; add it there, or give `values`", watch.Control.Position, spec.Path)
		}
	}
	return change
}

func (l *loader) checkChangeValues(key string, change Change, watch Watch) {
	for key, value := range items(key, change.Values) {
		edited := watch.Control.Clone()
		if change.Path.Set(edited.Object.Object, value) && !watch.Filter.Matches(edited) {
			l.refuse(key, "with it the control leaves the filter: %s", watch.Filter.Why(edited))
		}
	}
	if !slices.ContainsFunc(change.Values, func(value any) bool { return !reflect.DeepEqual(value, change.Values[0]) }) {
		l.refuse(key, "an edit needs at least two different values")
	}
}
