package residue_test

import (
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	cleanup = "op.example/cleanup"
	timeout = time.Minute
)

var child = jt.ConfigMap("child")

// untilDue gives the operator its time after the steps.
func untilDue(steps func(l *jt.Ledger, control ledger.Ref)) func(*jt.Ledger) {
	return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
		steps(l, control)
		l.Pause(timeout)
		l.Step(ledger.Due, control)
	})
}

func TestFinalizersOnADeletedControl(t *testing.T) {
	const stuck = "ConfigMap ns/control cannot go: op's finalizer op.example/cleanup is still there 60 s after the deletion"
	jt.Run(t, "residue/deleted", jt.Cases{
		"its own stays": {Fails: stuck, Fields: []string{"/metadata/finalizers/op.example~1cleanup"}, Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.AddsFinalizer(cleanup))
			l.Step(ledger.Delete, control, jt.Deleting)
		})},
		"its own goes": {Passes: "no finalizer of its own held the deleted control", Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.AddsFinalizer(cleanup))
			l.Step(ledger.Delete, control, jt.Deleting)
			l.Patch(control, jt.Gone)
		})},
		"it creates the control again": {Fails: "ConfigMap ns/control was deleted, and op created it again", Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control)
			l.Step(ledger.Delete, control, jt.Gone)
			l.Create(control, jt.Matching)
		})},
		"its own goes too late": {Fails: stuck, Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.AddsFinalizer(cleanup))
			l.Step(ledger.Delete, control, jt.Deleting)
			l.Pause(timeout)
			l.Step(ledger.Due, control)
			l.Patch(control, jt.Gone)
		})},
		"its own waits for the harness's": {Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.AddsFinalizer(cleanup))
			l.Step(ledger.Plant, control, jt.AddsFinalizer("handsoff.test/other"))
			l.Step(ledger.Delete, control, jt.Deleting)
		})},
		"a neighbour's stays": {Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control)
			l.NeighbourPatch(control, jt.AddsFinalizer(cleanup))
			l.Step(ledger.Delete, control, jt.Deleting)
		})},
		"one of Kubernetes' stays": {Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.AddsFinalizer("kubernetes.io/pvc-protection"))
			l.Step(ledger.Delete, control, jt.Deleting)
		})},
		"a control that it never wrote for": {Skips: "not exercised: op had written nothing", Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Step(ledger.Delete, control, jt.Gone)
		})},
		"one of no known writer's stays": {Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control)
			l.Step(ledger.Delete, control, jt.Deleting, jt.Finalizers(cleanup))
		})},
		"the same, and it has a mutating webhook": {Fails: stuck, Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.InstallWebhook()
			l.Step(ledger.Delete, control, jt.Deleting, jt.Finalizers(cleanup))
		})},
	})
}

func TestChildrenOfADeletedControl(t *testing.T) {
	collectedAfter := func(delay time.Duration) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(child, jt.OwnedBy("control"), jt.Finalizers(cleanup))
			l.Step(ledger.Delete, control, jt.Gone)
			l.Pause(delay)
			l.Store(child, jt.Deleting)
			l.Pause(timeout - delay)
			l.Step(ledger.Due, control)
		})
	}
	leaves := func(lineage jt.Change) func(*jt.Ledger) {
		return untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(child, lineage)
			l.Step(ledger.Delete, control, jt.Gone)
		})
	}
	jt.Run(t, "residue/deleted", jt.Cases{
		"one that its finalizer holds":   {Steps: collectedAfter(0), Fails: "ConfigMap ns/child cannot go: op's finalizer"},
		"one that was deleted just now":  {Steps: collectedAfter(timeout - time.Second)},
		"one that is left with an owner": {Steps: leaves(jt.OwnedBy("control"))},
		"one that is left with none": {
			Steps: leaves(jt.Naming("control")), Warns: "ConfigMap ns/control is gone, and op left its child ConfigMap ns/child, which has no owner",
		},
		"one with no owner that it deletes": {Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(child, jt.Naming("control"))
			l.Step(ledger.Delete, control, jt.Gone)
			l.Delete(child, jt.Gone)
		})},
		"one with no owner that also serves another control": {Steps: untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Control("second")
			l.Create(child, jt.Naming("control", "second"))
			l.Step(ledger.Delete, control, jt.Gone)
		})},
	})
}

func TestAFormerMatchThatIsDeleted(t *testing.T) {
	deleted := func(releases bool) func(*jt.Ledger) {
		return untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.AddsFinalizer(cleanup))
			l.Step(ledger.Unmatch, control, jt.Excluded)
			l.Settle()
			l.Step(ledger.Delete, control, jt.Deleting)
			if releases {
				l.Patch(control, jt.Removes(pointer.To("metadata", "finalizers", cleanup)), jt.Gone)
			}
		})
	}
	withChild := func(lineage jt.Change, tidies bool) func(*jt.Ledger) {
		return untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(child, lineage)
			l.Step(ledger.Unmatch, control, jt.Excluded)
			l.Settle()
			if tidies {
				l.Delete(child, jt.Gone)
			}
			l.Step(ledger.Delete, control, jt.Gone)
		})
	}
	jt.Run(t, "residue/unmatched", jt.Cases{
		"a child with no owner stays": {
			Steps: withChild(jt.Naming("control"), false),
			Warns: "ConfigMap ns/control stopped matching and is gone, and op left its child ConfigMap ns/child, which has no owner",
		},
		"it deletes that child":       {Steps: withChild(jt.Naming("control"), true)},
		"a child with an owner stays": {Steps: withChild(jt.OwnedBy("control"), false)},

		"its finalizer stays": {Steps: deleted(false), Fails: "ConfigMap ns/control stopped matching and cannot go: op's finalizer op.example/cleanup"},
		"its finalizer goes":  {Steps: deleted(true), Passes: "no finalizer of its own held the deleted control"},
	})
}

func TestMarksOnAFormerMatch(t *testing.T) {
	const own, left = "/metadata/annotations/own", "ConfigMap ns/control stopped matching, and op left its "
	exit := func(mark jt.Change, afterwards ...jt.Change) func(*jt.Ledger) {
		return untilDue(func(l *jt.Ledger, control ledger.Ref) {
			l.NeighbourPatch(control, jt.Adds("/metadata/labels/theirs"))
			l.Patch(control, mark)
			l.Step(ledger.Unmatch, control, jt.Excluded)
			l.Settle()
			for _, change := range afterwards {
				l.Patch(control, change)
			}
		})
	}
	jt.Run(t, "residue/marks", jt.Cases{
		"an annotation":         {Steps: exit(jt.Adds(own)), Warns: left + "annotation own", Fields: []string{own}},
		"a label":               {Steps: exit(jt.Adds("/metadata/labels/own")), Warns: left + "label own"},
		"a finalizer":           {Steps: exit(jt.AddsFinalizer(cleanup)), Warns: left + "finalizer " + cleanup},
		"one that it removes":   {Steps: exit(jt.Adds(own), jt.Removes(own)), Passes: "it left no mark on a former match"},
		"a field of the status": {Steps: exit(jt.Adds("/status/phase"))},
		"one that it changes, which is a fault of scope's": {
			Steps: exit(jt.Adds(own), jt.Sets(own, 1)), Check: "scope/unmatched", Fails: "no longer passes the filter", Also: []string{"residue/marks"},
		},
	})
}
