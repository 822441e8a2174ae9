package probe

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// probedKind is one that the operator watches, with the samples that have been tried.
type probedKind struct {
	Watched
	resource   schema.GroupResource
	scope      filter.Scope
	candidates [][]yamlfile.Object
	samples    []*storedSample
}

func (r *running) kindOf(resource schema.GroupResource, views []history.View) (k *probedKind, err error) {
	k = &probedKind{resource: resource}
	if k.Kind, err = r.env.Factory.Client.RESTMapper().KindFor(resource.WithVersion("")); err != nil {
		return nil, err
	}
	if k.scope, err = r.scopeOf(k.Kind); err != nil {
		return nil, err
	}
	k.Filter, k.Untranslated = selection(views, k.scope)
	k.candidates, err = r.probe.Samples(k.Kind)
	return k, err
}

func (r *running) scopeOf(kind schema.GroupVersionKind) (filter.Scope, error) {
	switch _, namespaced, err := r.env.Factory.Client.Locate(kind); {
	case err != nil || namespaced:
		return filter.Namespaced, err
	case kind.GroupKind() == schema.GroupKind{Kind: "Namespace"}:
		return filter.IsNamespace, nil
	}
	return filter.ClusterScoped, nil
}

// offer stores a candidate as it is, and with the Probe's Labels if those make a difference.
func (r *running) offer(ctx context.Context, k *probedKind, candidate int, all []*probedKind) error {
	objects, areLabelled := k.withLabelledCompanions(k.candidates[candidate], all)
	plain := filter.Subject{Object: objects[0].DeepCopy()}
	plain.Object.SetName("sample-" + filter.Token)
	plain.Object.SetNamespace(profile.FreeNamespace)
	plain.Object.SetOwnerReferences(nil)
	selected, _ := filter.Compile(k.Filter, k.scope) // Each of its clauses has been compiled.
	plain, _ = selected.Satisfy(plain)
	subjects := []filter.Subject{plain}
	// Under a fixed name there is room for one only.
	guessed, mistake := filter.Compile(filter.Spec{Labels: selector(r.probe.Labels)}, k.scope)
	if mistake == nil && !guessed.Matches(plain) && plain.Object.GetName() == "sample-"+filter.Token {
		if labelled, ok := guessed.Satisfy(plain); ok && selected.Matches(labelled) {
			subjects = append(subjects, labelled)
		}
	}
	for i, subject := range subjects {
		stored, err := r.store(ctx, subject, objects)
		if err != nil {
			return err
		}
		stored.offered = Outcome{Candidate: candidate, NeedsLabels: i > 0, LabelsCompanions: areLabelled}
		k.samples = append(k.samples, stored)
	}
	return nil
}

// withLabelledCompanions makes those pass that the operator selects as it does the sample, and reports whether any had to change.
func (k *probedKind) withLabelledCompanions(objects []yamlfile.Object, all []*probedKind) (_ []yamlfile.Object, changed bool) {
	objects = slices.Clone(objects)
	selected, _ := filter.Compile(filter.Spec{Labels: k.Filter.Labels}, k.scope) // It has been compiled before.
	for i := 1; i < len(objects); i++ {
		companion := filter.Subject{Object: objects[i].Unstructured}
		isSelectedAlike := func(other *probedKind) bool {
			return other.Kind.GroupKind() == companion.Object.GroupVersionKind().GroupKind() && maps.Equal(other.Filter.Labels, k.Filter.Labels)
		}
		if slices.ContainsFunc(all, isSelectedAlike) && !selected.Matches(companion) {
			labelled, _ := selected.Satisfy(companion.Clone())
			objects[i].Unstructured, changed = labelled.Object, true
		}
	}
	return objects, changed
}

func (r *running) conclude(h *history.History, k *probedKind, all []*probedKind) {
	var outcomes []Outcome
	for _, sample := range k.samples {
		outcomes = append(outcomes, r.outcomeOf(h, sample))
	}
	k.Outcome = slices.MaxFunc(outcomes, func(a, b Outcome) int { return int(a.Progress - b.Progress) })
	makesOne := func(sample *storedSample) bool {
		return slices.ContainsFunc(sample.reactions(h), func(write *history.Write) bool {
			return write.MayCreate() && write.Object.GroupResource() == k.resource
		})
	}
	k.Child = slices.ContainsFunc(all, func(other *probedKind) bool { return other != k && slices.ContainsFunc(other.samples, makesOne) })
}
