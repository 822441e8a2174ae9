package proposal

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/sample"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

type watch struct {
	kind   schema.GroupVersionKind
	filter filter.Spec
	probe.Outcome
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
	hasSample := func(other project.Controller) bool { return len(p.project.Samples(other.Kind)) > 0 }
	switch main, isCompanion := p.accompaniedBy(kind); {
	case p.controllerOf(kind).IsDeclared:
	case isCompanion:
		return "the sample of " + main.Kind.Kind + " has such a companion"
	case p.lacksSample(kind) && slices.ContainsFunc(p.project.Controllers, hasSample):
		return "the project has no sample"
	}
	return ""
}

// accompaniedBy finds a controller whose sample has a companion of the kind.
func (p *Proposal) accompaniedBy(kind schema.GroupVersionKind) (project.Controller, bool) {
	isOfKind := func(c yamlfile.Object) bool { return c.GroupVersionKind().GroupKind() == kind.GroupKind() }
	return lists.Find(p.project.Controllers, func(other project.Controller) bool {
		theirs := p.project.Samples(other.Kind)
		return len(theirs) > 0 && slices.ContainsFunc(theirs[0].Companions, isOfKind)
	})
}

func (p *Proposal) lacksSample(kind schema.GroupVersionKind) bool {
	return p.project.CRD(kind.GroupKind()) != nil && len(p.project.Samples(kind)) == 0
}

// takeWatches leaves on what the operator served, and says of each other kind why not.
func (p *Proposal) takeWatches(seen []probe.Watched) {
	declared := p.watches
	p.watches, p.wasTried = nil, true
	var children, onlyRead []string
	anyIsServed := slices.ContainsFunc(seen, func(each probe.Watched) bool { return each.Progress >= probe.Unreachable })
	for _, each := range seen {
		controller := p.controllerOf(each.Kind)
		_, isCompanion := p.accompaniedBy(each.Kind)
		switch {
		case each.Child && (each.Progress < probe.Stuck || p.lacksSample(each.Kind) && !controller.IsDeclared):
			children = append(children, each.Kind.Kind)
		case each.Progress == probe.Ignored && anyIsServed && (isCompanion || len(p.project.Samples(each.Kind)) == 0):
			onlyRead = append(onlyRead, each.Kind.Kind)
		default:
			p.watches = append(p.watches, p.watchOf(controller.Kind, each))
		}
	}
	if len(children) > 0 {
		p.note("it makes objects of kind %s, which are judged as children and need no watch", english.OxfordWordSeries(children, "and"))
	}
	if len(onlyRead) > 0 {
		p.note("it wrote nothing for a made-up %s, so those get no watch", english.OxfordWordSeries(onlyRead, "or"))
	}
	// A project has the most samples of its main kinds.
	samples := func(w watch) int { return len(p.project.Samples(w.kind)) }
	excess := func(w watch) int { return max(0, w.Writes-firstWrites) }
	slices.SortStableFunc(p.watches, func(a, b watch) int {
		return cmp.Or(b.promise()-a.promise(), excess(a)-excess(b), samples(b)-samples(a))
	})
	p.putEnabledFirst()

	for _, each := range declared {
		isSeen := slices.ContainsFunc(seen, func(w probe.Watched) bool { return w.Kind.GroupKind() == each.kind.GroupKind() })
		if !isSeen && len(p.project.Controllers) > 0 {
			each.whyOff = "the operator did not watch it"
			p.watches = append(p.watches, each)
		}
	}
}

func (p *Proposal) watchOf(kind schema.GroupVersionKind, seen probe.Watched) watch {
	proposed := watch{kind: kind, filter: seen.Filter, Outcome: seen.Outcome}
	switch seen.Progress {
	case probe.Ignored:
		proposed.whyOff = "a sample drew no write"
	case probe.Refused:
		proposed.whyOff = "its sample is refused: " + seen.Why
	case probe.Stuck:
		proposed.whyOff = "no sample reached a working state: " + seen.Why
	default:
		proposed.whyOff = p.doubtAbout(kind)
	}
	if seen.NeedsLabels {
		proposed.filter.Labels = filter.Selector{"": strings.TrimPrefix(seen.Filter.Labels[""]+","+p.guessLabels(), ",")}
	}
	for _, selector := range seen.Untranslated {
		p.note("it selects %s by %q, which a filter cannot say in those words; an `expression` can", kind.Kind, selector)
	}
	return proposed
}

// promise is greater for a watch on which a run would show more.
func (w watch) promise() int {
	if w.HasChildren && w.Progress >= probe.Unreachable {
		return int(probe.Served + w.Progress)
	}
	return int(w.Progress)
}

// A first run is kept short, and its report readable: it takes so many kinds, whose samples together draw so many writes.
const firstKinds, firstWrites = 3, 60

// putEnabledFirst enables the likeliest watch if all are off. Then the operator's filter is in its code, or it only reads.
func (p *Proposal) putEnabledFirst() {
	for _, isLikely := range []func(watch) bool{
		func(w watch) bool { return !w.isOff() },
		func(w watch) bool { return w.Progress > probe.Ignored || p.controllerOf(w.kind).IsDeclared },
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
	var on, off []watch
	writes := 0
	for _, each := range p.watches {
		switch {
		case each.isOff():
		case len(on) == firstKinds:
			each.whyOff = fmt.Sprintf("a first run takes only %d kinds", firstKinds)
		case len(on) > 0 && writes+each.Writes > firstWrites:
			each.whyOff = "a first run would be slow with that work too"
		default:
			on, writes = append(on, each), writes+each.Writes
			continue
		}
		off = append(off, each)
	}
	p.watches = append(on, off...)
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
