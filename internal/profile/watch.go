package profile

import (
	"encoding/json"
	"reflect"

	"github.com/handsoff-e2e/handsoff/internal/profile/fields"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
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

func (l *loader) loadWatches() error {
	if len(l.spec.Watches) == 0 {
		return l.errorf("watches", "at least one watch with a `sample` is required")
	}
	for i, spec := range l.spec.Watches {
		watch, err := l.loadWatch(indexed("watches", i), spec)
		if err != nil {
			return err
		}
		l.Watches = append(l.Watches, watch)
	}
	// A decoy must fail every watch, so all have to be known first.
	for i, spec := range l.spec.Watches {
		if err := l.loadDecoys(indexed("watches", i), spec, &l.Watches[i]); err != nil {
			return err
		}
	}
	return l.checkUpgradeHasAWatch()
}

func (l *loader) loadWatch(key string, spec watchSpec) (Watch, error) {
	objects, err := l.read(key+".sample", spec.Sample)
	if err != nil {
		return Watch{}, err
	}
	sample, err := l.draft(objects)
	if err != nil {
		return Watch{}, l.errorf(key+".sample", "%v", err)
	}
	watch := Watch{Kind: sample.Object.GroupVersionKind(), LargeInput: spec.LargeInput, Passive: spec.Passive}

	if spec.Filter != nil {
		if err := l.refuseEmptyClauses(key+".filter", *spec.Filter); err != nil {
			return Watch{}, err
		}
		var mistake *filter.SpecError
		if watch.Filter, mistake = filter.Compile(*spec.Filter, sample.scope); mistake != nil {
			return Watch{}, l.errorf(key+".filter."+mistake.Key, "%v", mistake.Cause)
		}
		if err := watch.Filter.CheckSize(); err != nil {
			return Watch{}, l.errorf(key+".filter", "%v", err)
		}
	}
	if watch.Ready, err = l.loadReady(key+".ready", spec); err != nil {
		return Watch{}, err
	}
	var ok bool
	if watch.Control, ok = controlFrom(sample, watch.Filter); !ok {
		return Watch{}, l.errorf(key+".filter", "it yields no control: no copy of %s passes it, as its clauses conflict or the sample's %s",
			sample.Position, watch.Filter.Why(sample.Subject))
	}
	watch.Adapted = watch.Filter.Why(filter.Subject{Object: sample.named(watch.Control), NamespaceLabels: watch.Control.NamespaceLabels})
	if watch.Fields, err = l.loadFields(key+".fields", spec.Fields, watch); err != nil {
		return Watch{}, err
	}
	watch.Change, err = l.loadChange(key+".change", spec.Change, watch)
	return watch, err
}

// refuseEmptyClauses keeps a clause whose lines were lost from widening the filter in silence.
func (l *loader) refuseEmptyClauses(key string, spec filter.Spec) error {
	for _, field := range yamlfile.Fields(reflect.TypeOf(spec)) {
		if clause := key + "." + field.Key; l.positions.Has(clause) && reflect.ValueOf(spec).FieldByIndex(field.Index).IsZero() {
			return l.errorf(clause, "it is empty; give it a value, or remove the key")
		}
	}
	for i, branch := range spec.AnyOf {
		if err := l.refuseEmptyClauses(indexed(key+".anyOf", i), branch); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) loadChange(key string, spec changeSpec, watch Watch) (Change, error) {
	change := Change{Path: spec.Path, Position: l.positions.At(key)}
	if !l.positions.Has(key) {
		return change, nil
	}
	if spec.Path == "" {
		return change, l.errorf(key, "a path is required, such as /spec/replicas")
	}
	distinct := map[string]bool{}
	for i, node := range spec.Values {
		value, err := yamlfile.Value(change.Position.File, &node, watch.Kind.Kind, spec.Path.Keys())
		if err != nil {
			return change, err
		}
		text, _ := json.Marshal(value)
		distinct[string(text)] = true
		change.Values = append(change.Values, value)

		edited := watch.Control.Clone()
		if spec.Path.Set(edited.Object.Object, value) && !watch.Filter.Matches(edited) {
			return change, l.errorf(indexed(key+".values", i), "with it the control leaves the filter: %s", watch.Filter.Why(edited))
		}
	}
	if len(spec.Values) > 0 {
		if len(distinct) < 2 {
			return change, l.errorf(key+".values", "an edit needs at least two different values")
		}
		return change, nil
	}

	current, found := spec.Path.Get(watch.Control.Object.Object)
	switch current.(type) {
	case map[string]any, []any:
		return change, l.errorf(key, "%s holds more than one value; point at one of them, or give `values`", spec.Path)
	}
	if !found && !spec.Path.Within("/metadata/annotations") && !spec.Path.Within("/metadata/labels") {
		return change, l.errorf(key, "%s has no field %s; add it there, or give `values`", watch.Control.Position, spec.Path)
	}
	return change, nil
}
