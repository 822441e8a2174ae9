package proposal

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/sample"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

type watch struct {
	kind   schema.GroupVersionKind
	filter filter.Spec
	// ignored says that a sample drew no write in the probe.
	ignored bool
	// whyOff is set for a watch that would be dead, and is therefore a comment.
	whyOff string
	sample string
}

func (w watch) isOff() bool { return w.whyOff != "" }

func (p *Proposal) declareWatches() {
	for _, each := range p.project.Controllers {
		declared := watch{kind: each.Kind, filter: each.Filter, whyOff: p.doubtAbout(each.Kind)}
		if p.project.Install != nil && p.isNamespaced(each.Kind) {
			declared.filter.Namespaces = p.project.Install.WatchedNamespaces()
		}
		p.watches = append(p.watches, declared)
	}
	if len(p.watches) == 0 {
		p.watches = []watch{{kind: schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}}}
	}
	p.putEnabledFirst()
}

func (p *Proposal) isNamespaced(kind schema.GroupVersionKind) bool {
	crd := p.project.CRD(kind.GroupKind())
	return (crd == nil || crd.Spec.Scope != "Cluster") && kind.Kind != "Namespace"
}

func (p *Proposal) controllerOf(kind schema.GroupVersionKind) project.Controller {
	for _, each := range p.project.Controllers {
		if each.Kind.GroupKind() == kind.GroupKind() {
			return each
		}
	}
	return project.Controller{Kind: kind}
}

// doubtAbout goes by the project's samples, which show what its users make. It is empty for a kind that is worth a watch.
func (p *Proposal) doubtAbout(kind schema.GroupVersionKind) string {
	if p.controllerOf(kind).IsDeclared {
		return ""
	}
	_, hasOwn := p.project.Sample(kind)
	doubt := ""
	for _, other := range p.project.Controllers {
		theirs, found := p.project.Sample(other.Kind)
		switch {
		case slices.ContainsFunc(theirs.Companions, func(c yamlfile.Object) bool { return c.GroupVersionKind().GroupKind() == kind.GroupKind() }):
			return "it is tested as a companion of the " + other.Kind.Kind
		case found && !hasOwn && p.project.CRD(kind.GroupKind()) != nil:
			doubt = "the project has no sample of it"
		}
	}
	return doubt
}

// takeWatches leaves on what the operator acted on, and what it both watches and is declared to have a controller for.
func (p *Proposal) takeWatches(seen []probe.Watched) {
	declared := p.watches
	p.watches = nil
	var children []string
	for _, each := range seen {
		controller := p.controllerOf(each.Kind)
		proposed := watch{kind: controller.Kind, filter: each.Filter, ignored: !each.Reacted && each.Refusal == ""}
		switch _, hasOwn := p.project.Sample(controller.Kind); {
		case controller.IsDeclared:
		case each.Child && (!each.Reacted || !hasOwn && p.project.CRD(each.Kind.GroupKind()) != nil):
			children = append(children, each.Kind.Kind)
			continue
		case !each.Reacted:
			proposed.whyOff = "a sample drew no write"
		default:
			proposed.whyOff = p.doubtAbout(controller.Kind)
		}
		if each.NeedsLabels {
			proposed.filter.Labels = filter.Selector{"": strings.TrimPrefix(each.Filter.Labels[""]+","+p.guessLabels(), ",")}
		}
		for _, selector := range each.Untranslated {
			p.note("it selects %s by %q, which a filter cannot say in those words; an `expression` can", each.Kind.Kind, selector)
		}
		if each.Refusal != "" {
			p.note("the sample needs an edit: %s", each.Refusal)
		}
		p.watches = append(p.watches, proposed)
	}

	if len(children) > 0 {
		p.note("it makes objects of kind %s, which are judged as children and need no watch", english.OxfordWordSeries(children, "and"))
	}
	p.putEnabledFirst()

	for _, each := range declared {
		isSeen := slices.ContainsFunc(seen, func(w probe.Watched) bool { return w.Kind.GroupKind() == each.kind.GroupKind() })
		if !isSeen && p.controllerOf(each.kind).IsDeclared {
			each.whyOff = "the operator did not watch it"
			p.watches = append(p.watches, each)
		}
	}
}

// putEnabledFirst enables the likeliest watch if all are off. Then the operator's filter is in its code, or it only reads.
func (p *Proposal) putEnabledFirst() {
	for _, isLikely := range []func(watch) bool{
		func(w watch) bool { return !w.isOff() },
		func(w watch) bool { return p.reportsProgress(w.kind) },
		func(w watch) bool { return p.project.CRD(w.kind.GroupKind()) != nil },
		func(w watch) bool { return w.kind.Kind != "Namespace" },
		func(watch) bool { return true },
	} {
		if i := slices.IndexFunc(p.watches, isLikely); i >= 0 {
			p.watches[i].whyOff = ""
			break
		}
	}
	off := slices.DeleteFunc(slices.Clone(p.watches), func(w watch) bool { return !w.isOff() })
	p.watches = append(slices.DeleteFunc(p.watches, watch.isOff), off...)
}

// reportsProgress tells a custom kind that the operator works on from one that only configures another.
func (p *Proposal) reportsProgress(kind schema.GroupVersionKind) bool {
	props := sample.Schema(p.project.CRD(kind.GroupKind()), kind.Version)
	return props != nil && slices.ContainsFunc([]string{"conditions", "phase", "state"}, func(name string) bool {
		_, exists := props.Properties["status"].Properties[name]
		return exists
	})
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
