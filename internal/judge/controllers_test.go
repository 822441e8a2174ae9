package judge_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	residueDeleted   = "residue/deleted"
	cleanupFinalizer = "op.example/cleanup"
)

// deletion is a ledger in which the operator holds a control with its finalizer.
type deletion struct {
	*jt.Ledger
	control ledger.Ref
}

func newDeletion(cluster ledger.Cluster) deletion {
	l := jt.New(residueDeleted)
	l.Cluster(cluster)
	control := l.Control("control")
	l.Patch(control, jt.AddsFinalizer(cleanupFinalizer))
	return deletion{l, control}
}

var noControllerManager = ledger.Cluster{NoControllerManager: true}

// child has the operator create an object that names the control.
func (d deletion) child(ref ledger.Ref, owner string, finalizers ...string) ledger.Ref {
	return d.Create(ref, jt.Naming("control"), jt.OwnedBy(owner), jt.Finalizers(finalizers...))
}

func (d deletion) begin()   { d.Step(ledger.Delete, d.control, jt.Deleting) }
func (d deletion) release() { d.Patch(d.control, jt.Gone) }

func (d deletion) result() judge.Result {
	d.Step(ledger.Due, d.control)
	return jt.Result(d.Finish(), residueDeleted)
}

func TestADeletionThatWaitsForAControllerIsSkippedOnlyWhereThereIsNone(t *testing.T) {
	waitsOn := func(ref ledger.Ref, finalizers ...string) func(deletion) {
		return func(d deletion) {
			d.child(ref, "control")
			d.begin()
			d.Delete(ref, jt.Deleting, jt.Finalizers(finalizers...))
		}
	}
	job := ledger.Ref{Group: "batch", Resource: "jobs", Namespace: "ns", Name: "job"}
	claim := ledger.Ref{Resource: "persistentvolumeclaims", Namespace: "ns", Name: "data"}
	for reason, act := range map[string]func(deletion){
		"its finalizer orphan":                       waitsOn(job, "orphan"),
		"its finalizer kubernetes.io/pvc-protection": waitsOn(claim, "kubernetes.io/pvc-protection"),
		"the namespace controller":                   waitsOn(ledger.Ref{Resource: "namespaces", Name: "tenant"}),
		"the deletion of its namespace": func(d deletion) {
			d.child(jt.ConfigMap("child"), "control")
			d.begin()
			d.Store(ledger.Ref{Resource: "namespaces", Name: "ns"}, jt.Deleting)
		},
		"garbage collection": func(d deletion) {
			parent := d.child(jt.ConfigMap("parent"), "control")
			d.child(jt.ConfigMap("grandchild"), "parent")
			d.begin()
			d.Delete(parent, jt.Gone)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			g, without, with := NewWithT(t), newDeletion(noControllerManager), newDeletion(ledger.Cluster{})
			act(without)
			g.Expect(without.result()).To(And(
				HaveField("Verdict", judge.Skip), HaveField("Summary", HaveSuffix(reason)), HaveField("Findings", BeEmpty()),
				HaveField("Notes", ConsistOf(ContainSubstring(cleanupFinalizer+" is still there"))),
			))
			act(with)
			g.Expect(with.result().Verdict).To(Equal(judge.Fail))
		})
	}
}

func TestWithoutAControllerManager(t *testing.T) {
	twoOwners := func(deleted ...string) func(deletion) {
		return func(d deletion) {
			d.child(jt.ConfigMap("first"), "control")
			d.child(jt.ConfigMap("second"), "control")
			d.Patch(d.child(jt.ConfigMap("shared"), "first"), jt.OwnedBy("first", "second"))
			d.begin()
			for _, name := range deleted {
				d.Delete(jt.ConfigMap(name), jt.Gone)
			}
		}
	}
	uncollected := func(finalizers ...string) func(deletion) {
		return func(d deletion) {
			d.child(jt.ConfigMap("child"), "control", finalizers...)
			d.begin()
			d.release()
		}
	}
	for name, c := range map[string]struct {
		act  func(deletion)
		want judge.Verdict
	}{
		"a finalizer with nothing to wait for": {want: judge.Fail, act: func(d deletion) {
			d.child(jt.ConfigMap("child"), "control")
			d.begin()
		}},
		"a wait for an object of its own that names no control": {want: judge.Skip, act: func(d deletion) {
			job := d.Create(jt.ConfigMap("job"))
			d.begin()
			d.Delete(job, jt.Deleting, jt.Finalizers("orphan"))
		}},
		"an uncollected child":                     {uncollected(), judge.Pass},
		"one that has the operator's finalizer":    {uncollected(cleanupFinalizer), judge.Skip},
		"a child that still has one of two owners": {twoOwners("first"), judge.Fail},
		"a child whose owners have both gone":      {twoOwners("first", "second"), judge.Skip},
		"the child of an earlier control with the same name": {want: judge.Skip, act: func(d deletion) {
			uncollected(cleanupFinalizer)(d)
			d.Step(ledger.Create, d.control, func(v *ledger.Version) { v.UID, v.Deleted, v.Deleting = "next", false, false })
		}},
	} {
		d := newDeletion(noControllerManager)
		c.act(d)
		NewWithT(t).Expect(d.result().Verdict).To(Equal(c.want), name)
	}
}

func TestAPendingDeletionExcusesNoWriteToADecoy(t *testing.T) {
	d := newDeletion(noControllerManager)
	job := d.child(jt.ConfigMap("job"), "control")
	d.begin()
	d.Delete(job, jt.Deleting, jt.Finalizers("orphan"))
	d.Patch(d.Decoy("decoy"), jt.Adds("/data/seen"))
	NewWithT(t).Expect(d.Finish().Checks).To(ContainElement(And(HaveField("Verdict", judge.Fail), HaveField("Summary", ContainSubstring("ns/decoy")))))
}
