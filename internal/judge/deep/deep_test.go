package deep

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

var drawn = []Reaction{
	{Input: Create, Verbs: []string{"patch", "create"}},
	{Input: Edit, Of: "spec.size", Verbs: []string{"update", "patch", "patch", "patch", "patch", "patch"}},
}

func TestASeedDecidesThePlanAndEachFaultParsesFromItsName(t *testing.T) {
	g := NewWithT(t)
	for _, kind := range Kinds {
		plan := Plan(kind, drawn, 7)
		g.Expect(plan).To(And(Equal(Plan(kind, drawn, 7)), HaveEach(HaveField("Kind()", kind))))
		for _, fault := range plan {
			g.Expect(Parse(fault.String())).To(Equal(fault))
		}
	}
	g.Expect(Plan(Refusals, drawn, 8)).NotTo(Equal(Plan(Refusals, drawn, 7)))
	g.Expect(Plan(Refusals, drawn, 7)).NotTo(ContainElement(Fault{Create, Conflict, 2, ""}), "a create cannot meet a newer version")
	g.Expect(Plan(Kill, drawn, 7)).To(HaveLen(8), "one for each write")
}

func TestANameThatNoPlanHasIsRefused(t *testing.T) {
	for _, name := range []string{"", "edit", "edit/kill", "edit/kill/0", "edit/kill/-1", "edit/kill/01", "edit/slow/1", "edit/404/1", "move/kill/1", "edit/kill/1/2"} {
		_, err := Parse(name)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("names no fault")), name)
	}
}

func TestEndStatesDifferOnlyInWhatTheReferencesAgreeOn(t *testing.T) {
	type fields = map[pointer.Pointer]string
	self := ledger.Ref{Resource: "configmaps", Name: "self"}
	outcome := func(before, after fields, children ...string) Outcome {
		o := Outcome{Before: State{self: {ref: self, fields: before}}, After: State{self: {ref: self, fields: after}}}
		for _, name := range children {
			child := ledger.Ref{Resource: "pods", Name: name}
			o.After[child] = member{ref: child, fields: fields{}}
		}
		return o
	}
	references := []Outcome{
		outcome(fields{"/hash": "a0"}, fields{"/hash": "a1", "/phase": "Ready"}, "job-a"),
		outcome(fields{"/hash": "b0"}, fields{"/hash": "b1", "/phase": "Ready", "/chance": "x"}, "job-b"),
	}
	before, ready := fields{"/hash": "c0"}, fields{"/hash": "c1", "/phase": "Ready"}
	for name, c := range map[string]struct {
		tried Outcome
		want  []ledger.Difference
	}{
		"its own hash and child": {outcome(before, ready, "job-c"), nil},
		"a stale hash":           {outcome(before, fields{"/hash": "c0", "/phase": "Ready"}, "job-c"), []ledger.Difference{{Object: self, Path: "/hash", Op: ledger.Replace}}},
		"a missing field":        {outcome(before, fields{"/hash": "c1"}, "job-c"), []ledger.Difference{{Object: self, Path: "/phase", Op: ledger.Remove}}},
		"no child":               {outcome(before, ready), []ledger.Difference{{Object: ledger.Ref{Resource: "pods"}, Op: ledger.Remove}}},
		"a second child":         {outcome(before, ready, "job-c", "job-d"), []ledger.Difference{{Object: ledger.Ref{Resource: "pods", Name: "job-d"}, Op: ledger.Add}}},
	} {
		NewWithT(t).Expect(Compare(references, c.tried)).To(Equal(c.want), name)
	}
}

func TestEntriesWithGeneratedNamesAreOnlyCounted(t *testing.T) {
	pod := ledger.Ref{Resource: "pods", Name: "self"}
	outcome := func(volumes ...string) Outcome {
		fields := map[pointer.Pointer]string{"/spec/containers/main/image": "main"}
		for _, name := range volumes {
			fields[pointer.To("spec", "volumes", name, "name")] = name
			fields[pointer.To("spec", "volumes", name, "defaultMode")] = "420"
		}
		return Outcome{After: State{pod: {ref: pod, fields: fields}}}
	}
	references := []Outcome{outcome("data", "kube-api-access-aaaaa"), outcome("data", "kube-api-access-bbbbb")}
	differs := []ledger.Difference{{Object: pod, Path: "/spec/volumes", Op: ledger.Replace}}

	g := NewWithT(t)
	g.Expect(Compare(references, outcome("data", "kube-api-access-ccccc"))).To(BeEmpty())
	g.Expect(Compare(references, outcome("data", "kube-api-access-ccccc", "extra"))).To(Equal(differs))
	g.Expect(Compare(references, outcome("data"))).To(Equal(differs))
	g.Expect(Compare(references, outcome("kube-api-access-ccccc"))).To(ConsistOf(
		ledger.Difference{Object: pod, Path: "/spec/volumes/data/name", Op: ledger.Remove},
		ledger.Difference{Object: pod, Path: "/spec/volumes/data/defaultMode", Op: ledger.Remove},
	))
}
