package probe

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

// probedKind has a plain sample, and then one with the Probe's Labels if that differs.
type probedKind struct {
	Watched
	samples []*storedSample
}

func (r *running) probeKind(ctx context.Context, resource schema.GroupResource, views []history.View) (k probedKind, err error) {
	if k.Kind, err = r.env.Factory.Client.RESTMapper().KindFor(resource.WithVersion("")); err != nil {
		return k, err
	}
	scope, err := r.scopeOf(k.Kind)
	if err != nil {
		return k, err
	}
	objects, err := r.probe.Sample(k.Kind)
	if err != nil {
		return k, err
	}
	k.Filter, k.Untranslated = selection(views, scope)

	plain := filter.Subject{Object: objects[0].DeepCopy()}
	plain.Object.SetName("sample-" + filter.Token)
	plain.Object.SetNamespace(profile.FreeNamespace)
	plain.Object.SetOwnerReferences(nil)
	selected, _ := filter.Compile(k.Filter, scope) // Each of its clauses has been compiled.
	plain, _ = selected.Satisfy(plain)
	subjects := []filter.Subject{plain}

	// Under a fixed name there is room for one only.
	guessed, mistake := filter.Compile(filter.Spec{Labels: selector(r.probe.Labels)}, scope)
	if mistake == nil && !guessed.Matches(plain) && plain.Object.GetName() == "sample-"+filter.Token {
		if labelled, ok := guessed.Satisfy(plain); ok && selected.Matches(labelled) {
			subjects = append(subjects, labelled)
		}
	}
	for _, subject := range subjects {
		stored, err := r.store(ctx, subject, objects)
		if err != nil {
			return k, err
		}
		k.samples = append(k.samples, stored)
	}
	return k, nil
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

func (k probedKind) conclude(h *history.History, all []*storedSample) Watched {
	plain := k.samples[0]
	reacted := func(p *storedSample) bool { return len(p.reactions(h)) > 0 }
	k.Refusal, k.Reacted = plain.refusal, slices.ContainsFunc(k.samples, reacted)
	k.NeedsLabels = k.Reacted && !reacted(plain)
	k.Child = slices.ContainsFunc(all, func(other *storedSample) bool {
		return other.kind != plain.kind && slices.ContainsFunc(other.reactions(h), func(write *history.Write) bool {
			return write.MayCreate() && write.Object.GroupResource() == plain.ref.GroupResource()
		})
	})
	return k.Watched
}
