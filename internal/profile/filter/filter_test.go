package filter

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

func sample() Subject {
	return Subject{Object: &unstructured.Unstructured{Object: map[string]any{
		"metadata": map[string]any{"name": "sample-" + Token, "namespace": "free-" + Token},
		"spec":     map[string]any{"replicas": int64(2), "class": "a"},
	}}}
}

func selector(text string) Selector { return Selector{"": text} }

func TestNearMisses(t *testing.T) {
	label := func(s Subject) string { return k8slabels.FormatLabels(s.Object.GetLabels()) }
	name := func(s Subject) string { return strings.ReplaceAll(s.Object.GetName(), Token, "T") }
	namespace := func(s Subject) string { return strings.ReplaceAll(s.Object.GetNamespace(), Token, "T") }
	class := func(s Subject) string {
		value, _, _ := unstructured.NestedString(s.Object.Object, "spec", "class")
		return value + "|" + s.Object.GetAnnotations()["class"]
	}
	for description, c := range map[string]struct {
		spec    Spec
		show    func(Subject) string
		control string
		misses  []string
	}{
		"a value":     {Spec{Labels: Selector{"on": "true"}}, label, "on=true", []string{"<none>", "on=false", "on=", "on=TRUE", "on=xtrue", "on=truex"}},
		"a key":       {Spec{Labels: selector("a.io/on")}, label, "a.io/on=true", []string{"<none>", "a.io/ON=true", "xa.io/on=true", "a.io/onx=true"}},
		"a negation":  {Spec{Labels: selector("tier notin (db,web)")}, label, "<none>", []string{"tier=db", "tier=web"}},
		"an overlap":  {Spec{Labels: selector("t in (a,b),t!=a")}, label, "t=b", []string{"<none>", "t=other", "t=", "t=B", "t=xb", "t=bx", "t=a"}},
		"a name":      {Spec{Names: []string{"app"}}, name, "app", []string{"other-T", "T-app", "app-T", "apT"}},
		"a name glob": {Spec{Names: []string{"fixed", "app-*"}}, name, "app-T", []string{"other-T", "x-app-T", "appxT"}},
		"a namespace glob": {
			Spec{Namespaces: []string{"team-*-pr"}}, namespace, "team-T-pr", []string{"other-T", "x-team-T-pr", "team-T-pr-x", "teamxT-pr", "team-Txpr"},
		},
		"an exclusion":      {Spec{ExcludeNamespaces: []string{"kube-system", "free-*"}}, namespace, "t-T", []string{"kube-system", "free-T"}},
		"a name as a field": {Spec{Fields: selector("metadata.namespace!=default")}, namespace, "free-T", []string{"default"}},
		"an absent field": {
			Spec{Fields: selector("!spec.class")}, class, "|", []string{"|", "|", "|", "other|"},
		},
		"branches": {
			Spec{AnyOf: []Spec{{Fields: selector("spec.class=a")}, {Annotations: selector("class=k8s.io/a")}}}, class, "a|",
			[]string{"|", "other|", "|", "A|", "xa|", "ax|", "|", "|other", "|", "|K8S.IO/A", "|xk8s.io/a", "|k8s.io/ax"},
		},
	} {
		t.Run(description, func(t *testing.T) {
			g := NewWithT(t)
			f, err := Compile(c.spec, Namespaced)
			g.Expect(err).NotTo(HaveOccurred())
			control, ok := f.Satisfy(sample())
			g.Expect(ok).To(BeTrue())
			g.Expect(c.show(control)).To(Equal(c.control))

			var shown []string
			for _, miss := range f.NearMisses(control) {
				g.Expect(f.failing(miss.Subject)).To(HaveLen(1))
				shown = append(shown, c.show(miss.Subject))
			}
			g.Expect(shown).To(Equal(c.misses))
		})
	}
}

func TestALongValueIsCutSoThatMaskingStillKnowsIt(t *testing.T) {
	token, subject, secrets := strings.Repeat("x7Kq2mVb9T", 5), sample(), &redact.Secrets{}
	subject.Object.SetAnnotations(map[string]string{"class": token})
	secrets.Add(token)
	f, _ := Compile(Spec{Annotations: selector("class=a")}, Namespaced)
	NewWithT(t).Expect(secrets.MaskText(f.Why(subject))).To(MatchRegexp(`^annotation class is "\*+\.\.\."$`))
}

func TestBranchesOnOneKeyGiveOneReason(t *testing.T) {
	f, _ := Compile(Spec{AnyOf: []Spec{{Fields: selector("spec.class=b")}, {Fields: selector("!spec.class")}}}, Namespaced)
	NewWithT(t).Expect(f.Why(sample())).To(Equal(`field spec.class is "a"`))
}

func TestAFieldKeepsItsType(t *testing.T) {
	g := NewWithT(t)
	f, _ := Compile(Spec{Fields: selector("spec.replicas=3,spec.paused=false")}, Namespaced)
	control, _ := f.Satisfy(sample())

	var specs []string
	for _, miss := range f.NearMisses(control) {
		specs = append(specs, fmt.Sprintf("%#v", miss.Object.Object["spec"]))
	}
	g.Expect(specs).To(HaveExactElements(Not(ContainSubstring("replicas")), ContainSubstring(`"replicas":4`), ContainSubstring(`"paused":true`)))
}

// Kubernetes's own selector is the reference for which labels pass.
func TestRandomSelectorsAgreeWithKubernetes(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(7, 7))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for range 500 {
		var terms []string
		for range 1 + random.IntN(3) {
			terms = append(terms, strings.ReplaceAll(pick("K", "!K", "K=a", "K==b", "K!=a", "K in (a,b)", "K notin (b, c)", "K="), "K", pick("x", "a.io/y")))
		}
		text := strings.Join(terms, ",")
		reference, err := k8slabels.Parse(text)
		g.Expect(err).To(Succeed())
		passes := func(s Subject) bool { return reference.Matches(k8slabels.Set(s.Object.GetLabels())) }
		f, _ := Compile(Spec{Labels: selector(text)}, Namespaced)

		control, found := f.Satisfy(sample())
		g.Expect(found).To(Equal(satisfiable(reference)), text)
		if found {
			g.Expect(passes(control)).To(BeTrue(), text)
			g.Expect(f.NearMisses(control)).To(HaveEach(WithTransform(func(m Miss) bool { return passes(m.Subject) }, BeFalse())), text)
		}
	}
}

func satisfiable(selector k8slabels.Selector) bool {
	values := []string{"absent", "", "a", "b", "c", "other"}
	for _, x := range values {
		for _, y := range values {
			set := k8slabels.Set{"x": x, "a.io/y": y}
			for key, value := range set {
				if value == "absent" {
					delete(set, key)
				}
			}
			if selector.Matches(set) {
				return true
			}
		}
	}
	return false
}

func TestEachLeafOfNestedBranchesIsMissedWithAllOthersBroken(t *testing.T) {
	var tree func(path string) Spec
	tree = func(path string) Spec {
		if len(path) > 5 {
			return Spec{Labels: Selector{path: "on"}}
		}
		return Spec{AnyOf: []Spec{tree(path + "a"), tree(path + "b")}}
	}
	g := NewWithT(t)
	f, _ := Compile(tree("k"), Namespaced)
	control, _ := f.Satisfy(sample())
	missed := map[string]bool{}
	for _, miss := range f.NearMisses(control) {
		g.Expect(miss.Object.GetLabels()).NotTo(ContainElement("on"))
		for key := range miss.Object.GetLabels() {
			missed[key] = true
		}
	}
	g.Expect(missed).To(HaveLen(32))
}
