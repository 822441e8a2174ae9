package judge

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

func resized(by int) func(*ledger.Version) { return func(v *ledger.Version) { v.Bytes += by } }

func TestGrowth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	sized := func(size func(edit int) int) func(*script, ledger.Ref, int) {
		return func(s *script, control ledger.Ref, edit int) {
			s.write(ledger.Request{Verb: "patch", Object: control, Bytes: size(edit)}, func(v *ledger.Version) { v.Bytes = 500 + size(edit) })
		}
	}
	once := func(at, extra int) func(int) int {
		return func(edit int) int { return 60 + map[bool]int{true: extra}[edit == at] }
	}
	for description, c := range map[string]struct {
		react func(s *script, control ledger.Ref, edit int)
		grows bool
	}{
		"one byte an edit":          {sized(func(edit int) int { return 60 + edit }), true},
		"a step every twenty edits": {sized(func(edit int) int { return 60 + edit/20*100 }), true},
		"a small request beside a large one": {func(s *script, control ledger.Ref, edit int) {
			s.write(ledger.Request{Verb: "update", Object: control, Bytes: 9000}, resized(0))
			s.write(ledger.Request{Verb: "patch", Object: control, Bytes: 60 + 3*edit}, resized(0))
		}, true},

		"a history capped at ten":        {sized(func(edit int) int { return 60 + 40*min(edit, 10) }), false},
		"an extra digit in ten counters": {sized(func(edit int) int { return 60 + min(max(edit-45, 0), 10) }), false},
		"values of varying length":       {sized(func(int) int { return 60 + random.IntN(12) }), false},
		"one late spike":                 {sized(once(55, 400)), false},
		"updates that carry another's growth": {func(s *script, control ledger.Ref, edit int) {
			s.write(ledger.Request{Operator: "other", Verb: "patch", Object: control}, resized(50))
			s.write(ledger.Request{Verb: "update", Object: control, Bytes: 500 + 50*edit}, resized(0))
		}, false},
		"what it adds, another removes": {func(s *script, control ledger.Ref, _ int) {
			s.write(patch(control), resized(50))
			s.store(control, resized(-50))
		}, false},
	} {
		t.Run(description, func(t *testing.T) {
			s := newScript()
			control := s.copy("control", ledger.Control)
			for edit := range 60 {
				s.step(ledger.SeriesEdit, control, resized(0))
				c.react(s, control, edit)
			}
			s.step(ledger.Measure, control, nil)
			if c.grows {
				NewWithT(t).Expect(s.messages()).To(ContainSubstring("op grew"))
			} else {
				NewWithT(t).Expect(s.messages()).To(BeEmpty())
			}
		})
	}
}

func TestRequestLimitsAreInclusive(t *testing.T) {
	crd := ledger.Ref{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: "a"}
	for _, c := range []struct {
		request ledger.Request
		over    bool
	}{
		{ledger.Request{Verb: "patch", Object: configMap("control"), Bytes: 32 << 10}, false},
		{ledger.Request{Verb: "patch", Object: configMap("control"), Bytes: 32<<10 + 1}, true},
		{ledger.Request{Verb: "apply", Object: configMap("control"), Bytes: 256 << 10}, false},
		{ledger.Request{Verb: "update", Object: configMap("control"), Bytes: 256<<10 + 1}, true},
		{ledger.Request{Verb: "create", Object: crd, Bytes: 1 << 20}, false},
		{ledger.Request{Verb: "update", Object: configMap("large"), Bytes: 1 << 20}, false},
	} {
		s := newScript()
		s.copy("control", ledger.Control)
		s.copy("large", ledger.LargeControl)
		s.write(c.request, resized(0))
		NewWithT(t).Expect(strings.Contains(s.messages(), "over limits.")).To(Equal(c.over), "%+v", c.request)
	}
}

func TestAnIdleApplyCountsAsAPatchOnceItRepeats(t *testing.T) {
	g, s := NewWithT(t), newScript()
	apply := ledger.Request{Verb: "apply", Object: s.copy("control", ledger.Control), Bytes: 50_000}
	s.write(apply, nil)
	s.write(apply, resized(1))
	s.write(apply, nil)
	s.add(ledger.Entry{Process: &ledger.Process{Operator: "op", Event: ledger.Started}})
	s.write(apply, nil)
	g.Expect(s.messages()).To(BeEmpty())

	s.write(apply, nil)
	g.Expect(s.messages()).To(ContainSubstring("repeated apply that changes nothing"))
}

func TestANeighbourMustHaveWrittenAndStayedUp(t *testing.T) {
	g, s := NewWithT(t), newScript()
	s.Checks = []ledger.Check{{ID: checkNeighbours}}
	control := s.copy("control", ledger.Control)
	g.Expect(s.finish().Checks[0]).To(And(HaveField("Verdict", Warn), HaveField("Summary", "not exercised: other wrote to no control")))

	s.write(ledger.Request{Operator: "other", Verb: "patch", Object: control}, resized(1))
	g.Expect(s.finish().Checks[0].Verdict).To(Equal(Pass))

	s.add(ledger.Entry{Process: &ledger.Process{Operator: "other", Event: ledger.Exited}})
	g.Expect(s.finish().Verdict).To(Equal(Inconclusive))
}

func TestAnotherWritersAnnotationIsNotTheOperators(t *testing.T) {
	g, s := NewWithT(t), newScript()
	control := s.copy("control", ledger.Control)
	annotated := func(manager string) func(*ledger.Version) {
		return func(v *ledger.Version) {
			changing(ledger.Replace, "/metadata/annotations/big")(v)
			v.Annotations, v.Managers = map[string]int{"big": 70_000}, []string{manager}
		}
	}
	// The operator's patch changes nothing, and so is answered with the version that another has just stored.
	request := s.send(patch(control))
	s.store(control, annotated("kubectl"))
	s.answer(request, http.StatusOK, control)
	g.Expect(s.messages()).To(BeEmpty())

	// So is it when a second copy of the same program has, and then the bodies tell.
	request = s.send(patch(control))
	twin := s.send(ledger.Request{Operator: "other", Verb: "patch", Object: control, Annotations: []string{"big"}})
	s.store(control, func(v *ledger.Version) { annotated("op")(v); v.Managers = nil })
	s.answer(request, http.StatusOK, control)
	s.answer(twin, http.StatusOK, control)
	g.Expect(s.messages()).To(BeEmpty())

	s.write(patch(control), annotated("op"))
	g.Expect(s.messages()).To(ContainSubstring("70,000 B of annotations"))
}
