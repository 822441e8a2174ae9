package judge

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// deletion is a script in which the operator holds a control with its finalizer.
type deletion struct {
	*script
	control ledger.Ref
}

const cleanupFinalizer = "op.example/cleanup"

func newDeletion(noControllerManager bool) deletion {
	d := deletion{newScript(), configMap("control")}
	d.Checks = []ledger.Check{{ID: testCheck}, {ID: checkResidueDeleted}}
	d.add(ledger.Entry{Cluster: &ledger.Cluster{NoControllerManager: noControllerManager}})
	d.add(ledger.Entry{Copy: &ledger.Copy{Token: "control", Check: checkResidueDeleted, Role: ledger.Control, Object: d.control}})
	d.step(ledger.Create, d.control, matching(true))
	d.write(patch(d.control), func(v *ledger.Version) {
		changing(ledger.Add, pointer.To("metadata", "finalizers", cleanupFinalizer))(v)
		v.Finalizers = []string{cleanupFinalizer}
	})
	return d
}

// child has the operator create an object that names the control, and that owner owns if it is not empty.
func (d deletion) child(ref ledger.Ref, owner string, finalizers ...string) ledger.Ref {
	lineage := ledger.Lineage{Tokens: []string{"control"}}
	if owner != "" {
		lineage.Owners = []ledger.Owner{{Name: owner, UID: owner}}
	}
	d.write(ledger.Request{Verb: "create", Object: ref, Lineage: lineage}, func(v *ledger.Version) { v.Lineage, v.Finalizers = lineage, finalizers })
	return ref
}

func (d deletion) begin() {
	d.step(ledger.Delete, d.control, func(v *ledger.Version) { v.Deleting = true })
}

// hold has the operator delete a child that then stays, with those finalizers.
func (d deletion) hold(ref ledger.Ref, finalizers ...string) {
	d.write(ledger.Request{Verb: "delete", Object: ref}, func(v *ledger.Version) { v.Deleting, v.Finalizers = true, finalizers })
}

func (d deletion) release() {
	d.write(patch(d.control), func(v *ledger.Version) { v.Deleted, v.Finalizers = true, nil })
}

func (d deletion) verdict() Result {
	d.step(ledger.Due, d.control, nil)
	return d.finish().Checks[1]
}

func TestADeletionThatWaitsForAControllerIsSkippedOnlyWhereThereIsNone(t *testing.T) {
	waitsOn := func(ref ledger.Ref, finalizers ...string) func(deletion) {
		return func(d deletion) {
			d.child(ref, "control")
			d.begin()
			d.hold(ref, finalizers...)
		}
	}
	for reason, act := range map[string]func(deletion){
		"its finalizer orphan":                       waitsOn(ledger.Ref{Group: "batch", Resource: "jobs", Namespace: "ns", Name: "job"}, "orphan"),
		"its finalizer kubernetes.io/pvc-protection": waitsOn(ledger.Ref{Resource: "persistentvolumeclaims", Namespace: "ns", Name: "data"}, "kubernetes.io/pvc-protection"),
		"the namespace controller":                   waitsOn(ledger.Ref{Resource: "namespaces", Name: "tenant"}),
		"garbage collection": func(d deletion) {
			parent := d.child(configMap("parent"), "control")
			d.child(configMap("grandchild"), "parent")
			d.begin()
			d.write(ledger.Request{Verb: "delete", Object: parent}, func(v *ledger.Version) { v.Deleted = true })
		},
	} {
		t.Run(reason, func(t *testing.T) {
			g, without, with := NewWithT(t), newDeletion(true), newDeletion(false)
			act(without)
			g.Expect(Held(without.History, without.Copies)).To(BeEmpty(), "the run does not wait for it")
			g.Expect(without.verdict()).To(And(
				HaveField("Verdict", Skip), HaveField("Summary", HaveSuffix(reason)), HaveField("Findings", BeEmpty()),
				HaveField("Notes", ConsistOf(ContainSubstring(cleanupFinalizer+" is still there"))),
			))
			act(with)
			g.Expect(with.verdict().Verdict).To(Equal(Fail))
		})
	}
}

func TestWithoutAControllerManagerAFinalizerWithNothingToWaitForStillFails(t *testing.T) {
	d := newDeletion(true)
	d.child(configMap("child"), "control")
	d.begin()
	NewWithT(t).Expect(d.verdict().Verdict).To(Equal(Fail))
}

func TestAnUncollectedChildKeepsAPassOnlyIfItHasTheOperatorsFinalizer(t *testing.T) {
	for want, finalizers := range map[Verdict][]string{Pass: nil, Skip: {cleanupFinalizer}} {
		d := newDeletion(true)
		d.child(configMap("child"), "control", finalizers...)
		d.begin()
		d.release()
		NewWithT(t).Expect(d.verdict().Verdict).To(Equal(want))
	}
}

func TestAPendingDeletionExcusesNoWriteToADecoy(t *testing.T) {
	d := newDeletion(true)
	job := d.child(configMap("job"), "control")
	d.begin()
	d.hold(job, "orphan")
	d.write(patch(d.copy("decoy", ledger.Decoy)), changing(ledger.Add, pointer.To("data", "seen")))
	NewWithT(t).Expect(d.finish().Checks[0].Verdict).To(Equal(Fail))
}

func TestAChildIsGarbageOnlyOnceAllItsOwnersHaveGone(t *testing.T) {
	g, d := NewWithT(t), newDeletion(true)
	first, second := d.child(configMap("first"), "control"), d.child(configMap("second"), "control")
	shared := d.child(configMap("shared"), "first")
	d.write(patch(shared), func(v *ledger.Version) { v.Owners = []ledger.Owner{{UID: "first"}, {UID: "second"}} })
	gone := func(v *ledger.Version) { v.Deleted = true }
	d.write(ledger.Request{Verb: "delete", Object: first}, gone)
	g.Expect(pendingDeletions(d.History, d.Copies)).To(BeEmpty())
	d.write(ledger.Request{Verb: "delete", Object: second}, gone)
	g.Expect(pendingDeletions(d.History, d.Copies)).To(HaveLen(1))
}

func TestTheChildOfAnEarlierControlWithTheSameNameIsGarbage(t *testing.T) {
	d := newDeletion(true)
	d.child(configMap("child"), "control")
	d.begin()
	d.release()
	d.step(ledger.Create, d.control, func(v *ledger.Version) { v.UID, v.Deleted, v.Deleting = "next", false, false })
	NewWithT(t).Expect(pendingDeletions(d.History, d.Copies)).To(HaveLen(1))
}
