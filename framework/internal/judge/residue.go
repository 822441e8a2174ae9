package judge

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// finalizers says who has set or removed each, anywhere in the run.
type finalizers struct {
	*history.History
	keepers map[string]string
}

func finalizersOf(h *history.History) finalizers {
	f := finalizers{h, map[string]string{}}
	for _, w := range h.Writes {
		var names []string
		if stored := w.Stored(); stored != nil && w.Created() {
			names = slices.Clone(stored.Finalizers)
		}
		for _, change := range w.Changes() {
			if change.Path.Within("/metadata/finalizers") {
				names = append(names, change.Path.Keys()[2])
			}
		}
		for _, name := range names {
			if f.keepers[name] == "" {
				f.keepers[name] = w.Operator
			}
		}
	}
	return f
}

// holding returns the operator's finalizers that keep a version from going. While the harness
// holds it too there are none, as an operator may rightly wait for the others.
func (f finalizers) holding(version *history.Version) []string {
	if version == nil || version.Deleted || !version.Deleting || slices.ContainsFunc(version.Finalizers, ledger.IsHarnessMark) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(version.Finalizers), func(name string) bool { return !f.isOperators(name) })
}

func (f finalizers) isOperators(name string) bool {
	if ledger.IsBuiltInFinalizer(name) || ledger.IsHarnessMark(name) {
		return false
	}
	// What its webhook adds passes no recorder.
	return f.keepers[name] == f.Operator || f.keepers[name] == "" && len(evidence.Webhooks(f.History, evidence.Mutating)) > 0
}

// HasDeadline reports whether a control waits for the operator to do something, which a Due step gives it no more time for.
func HasDeadline(h *history.History, c *history.Copy) bool {
	_, isDue := c.Step(ledger.Due)
	deep, isDeep := h.Phase(ledger.PhaseDeep)
	return c.Role == ledger.Control && !isDue && (!isDeep || c.Seq < deep.Seq) && (createdWhileDown(h, c) || slices.ContainsFunc(c.Steps, func(step history.Stamped[ledger.Step]) bool {
		return slices.Contains([]ledger.Action{ledger.Delete, ledger.Unmatch, ledger.DownEdit}, step.Entry.Action)
	}))
}

// Held names an object of the copies that one of the operator's finalizers keeps from going, or returns "".
// It leaves out a copy that waits for a controller that the cluster lacks.
func Held(h *history.History, copies []*history.Copy) string {
	var f finalizers
	pending := pendingDeletions(h, copies)
	for _, c := range copies {
		if slices.ContainsFunc(pending, func(p pendingDeletion) bool { return p.control == c }) {
			continue
		}
		for _, member := range c.Members {
			if !member.Exists() || !member.Latest().Deleting {
				continue
			}
			if f.keepers == nil {
				f = finalizersOf(h)
			}
			if names := f.holding(member.Latest()); len(names) > 0 {
				return fmt.Sprintf("%s has not removed %s from the deleted %s", h.Operator, names[0], objectOf(h, member.Ref))
			}
		}
	}
	return ""
}

// residueFindings looks at each control that was deleted or taken out of the filter, once the operator has had its time.
func (c conduct) residueFindings() (findings []Finding) {
	f := finalizersOf(c.History)
	for _, control := range c.Copies {
		due, isDue := control.Step(ledger.Due)
		deleted, wasDeleted := control.Step(ledger.Delete)
		_, unmatched := control.Step(ledger.Unmatch)
		wasDeleted = wasDeleted && deleted.Seq < due.Seq
		for _, member := range control.Members {
			version := member.Before(due.Seq)
			if !isDue || version == nil || version.Deleted || member.Shared || soleRelated(member) != control.Self {
				continue
			}
			finding := Finding{Check: checkResidueMarks, Object: objectOf(c.History, member.Ref), Warning: true, of: control}
			if unmatched {
				finding.Why = control.Self.Before(due.Seq).Why
			}
			var marks []pointer.Pointer
			switch names := f.holding(version); {
			case len(names) > 0 && (member == control.Self || due.At-deletingSince(version).At > c.Policy.Pace(control.Watch).Window):
				finding.Check, finding.Warning, marks = checkResidueDeleted, false, []pointer.Pointer{pointer.To("metadata", "finalizers", names[0])}
				since := fmt.Sprintf("%.0f s after the deletion", (due.At - deletingSince(version).At).Seconds())
				if finding.Message = fmt.Sprintf("%s cannot go: %s's finalizer %s is still there %s", finding.Object, c.Operator, names[0], since); unmatched {
					finding.Check = checkResidueUnmatched
					finding.Message = fmt.Sprintf("%s stopped matching and cannot go: %s's finalizer %s is still there %s", finding.Object, c.Operator, names[0], since)
				}
			case wasDeleted && !unmatched && member.Creator == c.Operator && len(version.Owners) == 0 && !version.Deleting && isGone(control, due.Seq):
				finding.Check = checkResidueDeleted
				finding.Message = fmt.Sprintf("%s is gone, and %s left its child %s, which has no owner", objectOf(c.History, control.Object), c.Operator, finding.Object)
			case unmatched && !wasDeleted && member == control.Self:
				if marks = c.marksOn(version); len(marks) == 0 {
					continue
				}
				finding.Message = fmt.Sprintf("%s stopped matching, and %s left its %s", finding.Object, c.Operator, nameOf(marks[0]))
			default:
				continue
			}
			findings = append(findings, c.withOrigins(finding, member, marks))
		}
	}
	return findings
}

// soleRelated returns the object of the one name that a member leads back to, or nil.
func soleRelated(member *history.Object) *history.Object {
	if slices.ContainsFunc(member.Related, func(c *history.Copy) bool { return c.Self != member.Related[0].Self }) {
		return nil
	}
	return member.Related[0].Self
}

// isGone leaves out a Namespace's content, which goes with it.
func isGone(control *history.Copy, seq int) bool {
	version := control.Self.Before(seq)
	return version != nil && version.Deleted
}

func deletingSince(version *history.Version) *history.Version {
	for version.Previous != nil && version.Previous.Deleting {
		version = version.Previous
	}
	return version
}

// marksOn lists the labels, annotations and finalizers that the operator added and that a version still has.
func (c conduct) marksOn(version *history.Version) (marks []pointer.Pointer) {
	object, settled := c.Object(version.Object), map[pointer.Pointer]bool{}
	for ; version != nil; version = version.Previous {
		for _, change := range version.Changes {
			if !isMark(change.Path) || change.Op == ledger.Replace || settled[change.Path] {
				continue
			}
			settled[change.Path] = true
			if w := object.Author(version); change.Op == ledger.Add && w != nil && w.Operator == c.Operator {
				marks = append(marks, change.Path)
			}
		}
	}
	slices.Sort(marks)
	return marks
}

// withOrigins gives a finding the writes that made the object or added the marks.
func (c conduct) withOrigins(finding Finding, object *history.Object, marks []pointer.Pointer) Finding {
	origins := slices.DeleteFunc(operatorWrites(c.History, object.Writes), func(w *history.Write) bool {
		return w.Seq < finding.of.Seq || !w.Created() && !slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool {
			return change.Op == ledger.Add && slices.Contains(marks, change.Path)
		})
	})
	for _, mark := range marks {
		finding.Fields = append(finding.Fields, string(mark))
	}
	return finding.with(c.History, origins)
}
