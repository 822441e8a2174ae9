package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// Sample is one of the project's own objects, with those that it needs.
type Sample struct {
	yamlfile.Object
	Companions []yamlfile.Object
	// IsWholeFile says that its file holds just these, in this order.
	IsWholeFile bool

	rank []int
}

// Samples returns the objects of a kind. The plainest in that version comes first.
func (p *Project) Samples(kind schema.GroupVersionKind) (all []Sample) {
	if known, isKnown := p.samples[kind]; isKnown {
		return known
	}
	for _, file := range p.found.manifests {
		// Elsewhere an object of a built-in kind is more likely a part of the operator than a sample.
		if p.CRD(kind.GroupKind()) == nil && !p.isInSampleDir(file.path) {
			continue
		}
		for i, object := range file.objects {
			if object.GroupVersionKind().GroupKind() == kind.GroupKind() {
				sample := p.withCompanions(file, i)
				sample.rank = sample.rankAs(kind)
				all = append(all, sample)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Sample) int { return slices.Compare(a.rank, b.rank) })
	p.samples[kind] = all
	return all
}

func (p *Project) isInSampleDir(path string) bool {
	return strings.HasPrefix(path, p.at(sampleDir)+string(filepath.Separator))
}

// rankAs is lowest for the sample that a newcomer would be shown first.
func (sample Sample) rankAs(kind schema.GroupVersionKind) []int {
	text, _ := sample.MarshalJSON() // It was read from YAML.
	return []int{
		lastIf(sample.GroupVersionKind() != kind),
		lastIf(isUnder(sample.Position.File, isTestFolder)),
		lastIf(sample.Object.Object["spec"] == nil),
		specialWords(sample.Position.File, kind),
		len(sample.Companions),
		len(text),
	}
}

var (
	word       = regexp.MustCompile(`[a-z0-9]+`)
	plainWords = regexp.MustCompile(`^(ya?ml|config|deploy|docs?|crs?|(sample|example)s?|basic|simple|minimal|default|hello|world|quickstart)$`)
)

// specialWords counts those in a path that speak of a special case, such as tls in samples/cluster-tls.yaml.
func specialWords(path string, kind schema.GroupVersionKind) (count int) {
	for _, each := range word.FindAllString(strings.ToLower(path), -1) {
		if !plainWords.MatchString(each) && !strings.Contains(strings.ToLower(kind.String()), each) {
			count++
		}
	}
	return count
}

// withCompanions takes all of a file that is about this one object, and otherwise only what the object refers to.
func (p *Project) withCompanions(file manifest, index int) Sample {
	sample := Sample{Object: file.objects[index]}
	isUnfit := func(other yamlfile.Object) bool {
		kind := other.GroupVersionKind()
		return kind.GroupKind() == sample.GroupVersionKind().GroupKind() || p.CRD(kind.GroupKind()) == nil && !scheme.Scheme.Recognizes(kind)
	}
	group := []yamlfile.Object{sample.Object}
	// A custom resource that refers to it is a sample of its own.
	isUser := func(other yamlfile.Object) bool {
		refersToIt := slices.ContainsFunc(referencesOf(other), func(r reference) bool { return r.leadsTo(sample.Object) })
		return refersToIt && p.CRD(other.GroupVersionKind().GroupKind()) != nil
	}
	isAboutIt := index == 0 && !slices.ContainsFunc(file.objects[1:], isUnfit) && !slices.ContainsFunc(file.objects[1:], isUser)
	if isAboutIt {
		group = slices.Clone(file.objects)
	}

	nearby := slices.Clone(file.objects)
	for _, other := range p.found.manifests {
		if other.path != file.path && filepath.Dir(other.path) == filepath.Dir(file.path) {
			nearby = append(nearby, other.objects...)
		}
	}
	nearby = slices.DeleteFunc(nearby, isUnfit)
	for i := 0; i < len(group); i++ {
		for _, reference := range referencesOf(group[i]) {
			if at := slices.IndexFunc(nearby, reference.leadsTo); at >= 0 && !slices.ContainsFunc(group, reference.leadsTo) {
				group = append(group, nearby[at])
			}
		}
	}
	sample.Companions, sample.IsWholeFile = group[1:], isAboutIt && len(group) == len(file.objects)
	return sample
}

// noteBrokenSamples is for the folder that is meant for them. Elsewhere such a file is most likely a template.
func (p *Project) noteBrokenSamples() {
	for _, file := range p.found.manifests {
		if file.mistake != nil && p.isInSampleDir(file.path) {
			p.note("a sample is passed over: %v", file.mistake)
		}
	}
}
