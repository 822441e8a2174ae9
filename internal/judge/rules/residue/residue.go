// Package residue judges whether the operator lets go of what is no longer its business.
package residue

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const (
	deletedID   = "residue/deleted"
	unmatchedID = "residue/unmatched"
	marksID     = "residue/marks"
)

var noFinalizerHeld = rule.Says("no finalizer of its own held the deleted control")

// Family charges a check by what was left, and on what.
var Family = rule.Family{
	Name:                   "residue",
	NeedsDeletionsToFinish: true,
	Rule:                   func(run *rule.Run) []rule.Finding { return append(leftovers(run), revivals(run)...) },
	Checks: []rule.Check{
		{ID: deletedID, Pass: noFinalizerHeld, NotExercised: nothingToLetGo, NeedsGarbageCollection: true},
		{ID: unmatchedID, Pass: noFinalizerHeld, NotExercised: nothingToLetGo, NeedsGarbageCollection: true},
		{ID: marksID, Pass: rule.Says("it left no mark on a former match"), NotExercised: nothingToLetGo},
	},
}

// nothingToLetGo requires a control that the operator had worked on before it was deleted or left the filter.
func nothingToLetGo(run *rule.Run, id string) []string {
	for _, c := range run.CopiesOf(id) {
		departed, left := c.Step(ledger.Unmatch)
		if !left {
			departed, _ = c.Step(ledger.Delete)
		}
		worked := func(w *history.Write) bool { return w.Seq < departed.Seq && w.Response.OK() && !w.Object.IsEvent() }
		if _, isDue := c.Step(ledger.Due); isDue && slices.ContainsFunc(run.OwnWrites(c.Writes), worked) {
			return nil
		}
	}
	return []string{run.Operator + " had written nothing for the control that it should let go of"}
}

// leftovers looks at each control that was deleted or taken out of the filter, once the operator has had its time.
func leftovers(run *rule.Run) (findings []rule.Finding) {
	f := finalizersOf(run.History)
	for _, control := range run.Copies {
		due, isDue := control.Step(ledger.Due)
		if !isDue {
			continue
		}
		deleted, wasDeleted := control.Step(ledger.Delete)
		_, unmatched := control.Step(ledger.Unmatch)
		d := departure{run, f, control, due.Moment, wasDeleted && deleted.Seq < due.Seq, unmatched}
		for _, member := range control.Members {
			if finding, left := d.judge(member); left {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// departure is a control at the moment by which the operator should have let go of it.
type departure struct {
	run                *rule.Run
	finalizers         finalizers
	control            *history.Copy
	due                history.Moment
	deleted, unmatched bool
}

// judge takes the control, a companion or a child.
func (d departure) judge(member *history.Object) (rule.Finding, bool) {
	version, control := member.Before(d.due.Seq), d.control.Self.Before(d.due.Seq)
	isOwn := lists.All(member.Related, func(c *history.Copy) bool { return c.Self == d.control.Self })
	if version == nil || version.Deleted || member.Shared || !isOwn {
		return rule.Finding{}, false
	}
	run, isControl := d.run, member == d.control.Self
	finding := rule.Finding{Object: run.ObjectOf(member.Ref)}.About(d.control)
	if d.unmatched {
		finding.Why = control.Why
	}
	holding, waited := d.finalizers.holding(version), d.due.At-deletingSince(version).At
	isOrphan := member.Creator == run.Operator && len(version.Owners) == 0 && !version.Deleting

	var marks []pointer.Pointer
	switch {
	case len(holding) > 0 && (isControl || waited > run.Policy.Pace(d.control.Watch).Window):
		marks = []pointer.Pointer{pointer.To("metadata", "finalizers", holding[0])}
		state := "cannot go"
		finding.Check = deletedID
		if d.unmatched {
			finding.Check, state = unmatchedID, "stopped matching and cannot go"
		}
		finding.Message = fmt.Sprintf("%s %s: %s's finalizer %s is still there %.0f s after the deletion",
			finding.Object, state, run.Operator, holding[0], waited.Seconds())
	case d.deleted && isOrphan && control != nil && control.Deleted:
		// While the control is only being deleted it may be a Namespace, whose content goes with it.
		state := "is gone"
		finding.Check, finding.Warning, finding.LeftBehind = deletedID, true, true
		if d.unmatched {
			finding.Check, state = unmatchedID, "stopped matching and is gone"
		}
		finding.Message = fmt.Sprintf("%s %s, and %s left its child %s, which has no owner",
			run.ObjectOf(d.control.Object), state, run.Operator, finding.Object)
	case d.unmatched && !d.deleted && isControl:
		marks = marksOn(run, version)
		if len(marks) == 0 {
			return rule.Finding{}, false
		}
		finding.Check, finding.Warning, finding.LeftBehind = marksID, true, true
		finding.Message = fmt.Sprintf("%s stopped matching, and %s left its %s", finding.Object, run.Operator, rule.FieldName(marks[0]))
	default:
		return rule.Finding{}, false
	}
	return withOrigins(run, finding, member, marks), true
}

func deletingSince(version *history.Version) *history.Version {
	for version.Previous != nil && version.Previous.Deleting {
		version = version.Previous
	}
	return version
}

// marksOn lists the labels, annotations and finalizers that the operator added and that a version still has.
func marksOn(run *rule.Run, version *history.Version) (marks []pointer.Pointer) {
	object, settled := run.Object(version.Object), map[pointer.Pointer]bool{}
	for ; version != nil; version = version.Previous {
		for _, change := range version.Changes {
			if !ledger.IsMark(change.Path) || change.Op == ledger.Replace || settled[change.Path] {
				continue
			}
			settled[change.Path] = true
			if w := object.Author(version); change.Op == ledger.Add && w != nil && w.Operator == run.Operator {
				marks = append(marks, change.Path)
			}
		}
	}
	slices.Sort(marks)
	return marks
}

// withOrigins gives a finding the writes that made the object or added the marks.
func withOrigins(run *rule.Run, finding rule.Finding, object *history.Object, marks []pointer.Pointer) rule.Finding {
	origins := slices.DeleteFunc(run.OwnWrites(object.Writes), func(w *history.Write) bool {
		return w.Seq < finding.Copy().Seq || !w.Created() && !slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool {
			return change.Op == ledger.Add && slices.Contains(marks, change.Path)
		})
	})
	for _, mark := range marks {
		finding.Fields = append(finding.Fields, string(mark))
	}
	return finding.With(run, origins)
}
