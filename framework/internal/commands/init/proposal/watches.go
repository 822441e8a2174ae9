package proposal

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/framework/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/filter"
)

type watch struct {
	kind   schema.GroupVersionKind
	filter filter.Spec
	// predicate is where the code filters events, if that is known.
	predicate string
	// ignored says that a sample drew no write in the probe, and off that the watch is therefore a comment.
	ignored, off bool
	sample       string
}

func (p *Proposal) declareWatches() {
	for _, each := range p.project.Controllers {
		declared := watch{kind: each.Kind, filter: each.Filter, predicate: each.Predicate}
		if crd := p.project.CRD(each.Kind.GroupKind()); p.project.Manager != nil && (crd == nil || crd.Spec.Scope != "Cluster") && each.Kind.Kind != "Namespace" {
			declared.filter.Namespaces = p.project.Manager.Namespaces()
		}
		p.watches = append(p.watches, declared)
	}
	if len(p.watches) == 0 {
		p.watches = []watch{{kind: schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}}}
	}
}

// takeWatches leaves on what the operator acted on, and what its project has a controller for.
func (p *Proposal) takeWatches(seen []probe.Watched) {
	p.watches = nil
	for _, each := range seen {
		proposed := watch{kind: each.Kind, filter: each.Filter, ignored: !each.Reacted && each.Refusal == "", off: !each.Reacted}
		i := slices.IndexFunc(p.project.Controllers, func(c project.Controller) bool { return c.Kind.GroupKind() == each.Kind.GroupKind() })
		if i >= 0 && p.project.Manager != nil {
			proposed.kind, proposed.predicate, proposed.off = p.project.Controllers[i].Kind, p.project.Controllers[i].Predicate, false
		}
		if each.NeedsLabels {
			proposed.filter.Labels = filter.Selector{"": strings.TrimPrefix(each.Filter.Labels[""]+","+p.guessLabels(), ",")}
		}
		if proposed.off && each.Child {
			p.note("it makes objects of kind %s, which are judged as children and need no watch", each.Kind.Kind)
			continue
		}
		for _, selector := range each.Untranslated {
			p.note("it selects %s by %q, which a filter cannot say in those words; an `expression` can", each.Kind.Kind, selector)
		}
		if each.Refusal != "" {
			p.note("the sample needs an edit: %s", each.Refusal)
		}
		p.watches = append(p.watches, proposed)
	}

	// If it acted on nothing, its filter is in its code, or it only reads. Then the likeliest kinds stay on.
	for _, isLikely := range []func(watch) bool{
		func(w watch) bool { return p.project.CRD(w.kind.GroupKind()) != nil },
		func(w watch) bool { return w.kind.Kind != "Namespace" },
		func(watch) bool { return true },
	} {
		if slices.ContainsFunc(p.watches, func(w watch) bool { return !w.off }) {
			break
		}
		for i, each := range p.watches {
			p.watches[i].off = !isLikely(each)
		}
	}
	on := slices.DeleteFunc(slices.Clone(p.watches), func(w watch) bool { return w.off })
	p.watches = append(on, slices.DeleteFunc(p.watches, func(w watch) bool { return !w.off })...)
}

var selectorSetting = regexp.MustCompile(`(?i)label|selector`)

// guessLabels returns a selector that a flag or a variable seems to give the operator, or "".
func (p *Proposal) guessLabels() string {
	settings := project.Arguments(p.operator.command)
	for _, name := range slices.Sorted(maps.Keys(p.operator.env)) {
		settings = append(settings, project.Argument{Name: name, Value: p.operator.env[name]})
	}
	for _, each := range settings {
		compiled, mistake := filter.Compile(filter.Spec{Labels: filter.Selector{"": each.Value}}, filter.Namespaced)
		if selectorSetting.MatchString(each.Name) && mistake == nil && !compiled.Empty() {
			return each.Value
		}
	}
	return ""
}
