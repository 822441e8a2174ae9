package filter

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	k8slabels "k8s.io/apimachinery/pkg/labels"
)

func TestASelectorThatWouldBeMisreadIsRefused(t *testing.T) {
	for message, spec := range map[string]Spec{
		"a comma has no term":   {Labels: selector("a=b,,c")},
		"a comma between":       {Fields: selector("spec.class in (a b)")},
		"without quotes":        {Annotations: selector(`a="true"`)},
		"is not a field's path": {Fields: selector(".spec.class=a")},
	} {
		_, mistake := Compile(spec, Namespaced)
		NewWithT(t).Expect(mistake).To(MatchError(ContainSubstring(message)))
	}
}

// Kubernetes reads the selector too, agrees on any labels, passes the control and fails each decoy.
func FuzzLabelSelector(f *testing.F) {
	for _, seed := range []string{"a=b", "a.io/b, !c", "a in (b, c),a!=b", "a notin (b,)", "a==1.10,b=", "a in ()", ",", "a = = b", "a>1"} {
		f.Add(seed, "a", "b")
	}
	f.Fuzz(func(t *testing.T, text, key, value string) {
		filter, mistake := Compile(Spec{Labels: selector(text)}, Namespaced)
		if mistake != nil {
			return
		}
		g := NewWithT(t)
		reference, err := k8slabels.Parse(text)
		if err != nil {
			// Kubernetes takes these for its own words, even as a key, and has fewer kinds of white space.
			g.Expect(text).To(MatchRegexp(`\b(in|notin)\b|[^ -~]`), "%v", err)
			return
		}
		passes := func(s Subject) bool { return reference.Matches(k8slabels.Set(s.Object.GetLabels())) }
		labelled := sample()
		labelled.Object.SetLabels(map[string]string{key: value})
		g.Expect(filter.Matches(labelled)).To(Equal(passes(labelled)))

		if control, found := filter.Satisfy(labelled); found {
			g.Expect(passes(control)).To(BeTrue())
			for _, miss := range filter.NearMisses(control) {
				g.Expect(passes(miss.Subject)).To(BeFalse())
			}
		}
	})
}

// A selector on fields prints as one that reads the same. Deriving leaves the sample alone, and each decoy has a reason.
func FuzzFieldSelector(f *testing.F) {
	for _, seed := range []string{"spec.class=a/b", "spec.replicas in (1,010)", "!spec.class,spec.paused=false", "metadata.name=a*", "spec.class.x!=", "metadata=a", "a in (=)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		filter, mistake := Compile(Spec{Fields: selector(text)}, Namespaced)
		if mistake != nil {
			return
		}
		g, subject := NewWithT(t), sample()
		if control, found := filter.Satisfy(subject); found {
			g.Expect(filter.Why(control)).To(BeEmpty())
			for _, miss := range filter.NearMisses(control) {
				g.Expect(filter.Why(miss.Subject)).NotTo(BeEmpty())
			}
		}
		g.Expect(subject).To(Equal(sample()))

		requirements, _ := selector(text).requirements()
		for _, each := range requirements {
			g.Expect(selector(each.String()).requirements()).To(HaveExactElements(each))
		}
	})
}

// A glob means what its regular expression does, for any name, for the control and for each decoy.
func FuzzGlob(f *testing.F) {
	for _, seed := range []string{"team-*-pr-*", "app", "a?c", "*", "?", "*-", "[a]"} {
		f.Add(seed, "team-a-pr-1", false)
		f.Add(seed, "abc", true)
	}
	f.Fuzz(func(t *testing.T, glob, namespace string, exclude bool) {
		spec := Spec{Namespaces: []string{glob}}
		if exclude {
			spec = Spec{ExcludeNamespaces: []string{glob}}
		}
		filter, mistake := Compile(spec, Namespaced)
		if mistake != nil || !validGlob.MatchString(namespace) {
			return
		}
		reference := regexp.MustCompile("^" + strings.NewReplacer(".", `\.`, "*", ".*", "?", ".").Replace(glob) + "$")
		passes := func(s Subject) bool { return reference.MatchString(s.Object.GetNamespace()) != exclude }
		g, subject := NewWithT(t), sample()
		subject.Object.SetNamespace(namespace)
		g.Expect(filter.Matches(subject)).To(Equal(passes(subject)))

		control, found := filter.Satisfy(subject)
		g.Expect(found || exclude).To(BeTrue())
		if found {
			g.Expect(passes(control)).To(BeTrue())
			for _, miss := range filter.NearMisses(control) {
				g.Expect(passes(miss.Subject)).To(BeFalse())
			}
		}
	})
}
