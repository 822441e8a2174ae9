package restart

import (
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// target is what a write went to, in a form that compares across controls.
type target struct {
	part ledger.Part
	// name is the subresource of the control itself, and otherwise a kind.
	name string
}

func targetOf(run *rule.Run, w *history.Write) target {
	switch w.Part {
	case ledger.Self:
		return target{ledger.Self, w.Subresource}
	case ledger.Companion:
		return target{ledger.Companion, run.Kind(w.Object)}
	}
	return target{ledger.Child, run.Kind(w.Object)}
}

func (t target) isChild() bool { return t.part == ledger.Child }

func (t target) String() string {
	switch {
	case t.part != ledger.Self:
		return "its " + string(t.part) + " " + t.name
	case t.name != "":
		return "its " + t.name
	}
	return "it"
}

// reaction is what the operator changed for one input.
type reaction []target

func (r reaction) without(other reaction) reaction {
	return slices.DeleteFunc(slices.Clone(r), func(t target) bool { return slices.Contains(other, t) })
}

func (r reaction) String() string {
	return strings.Join(lists.SortedSet(lists.Map(r, target.String)), " and ")
}

// reactionOf keeps the writes that did real work. With tried, one that was refused counts too.
func reactionOf(run *rule.Run, c *history.Copy, writes []*history.Write, tried bool) (done reaction) {
	for _, w := range writes {
		changes := slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return isWork(run, c, change) })
		works := changes || w.Created() || w.Deletes() && w.Alters() || tried && !w.Response.OK()
		if works && !w.Object.IsEvent() {
			done = lists.AppendNew(done, targetOf(run, w))
		}
	}
	return done
}

// writesAfter returns the operator's writes for a copy, from a step up to the next edit of a rehearsal or of a restart.
func writesAfter(run *rule.Run, c *history.Copy, step history.Stamped[ledger.Step]) []*history.Write {
	end := run.Last.Seq
	for _, later := range c.StepsOf(ledger.Rehearsal, ledger.DownEdit) {
		if later.Seq > step.Seq {
			end = min(end, later.Entry.Began)
		}
	}
	return slices.DeleteFunc(run.OwnWrites(c.Writes), func(w *history.Write) bool { return w.Seq <= step.Entry.Began || w.Seq > end })
}

// usualForEdit returns what every rehearsed edit drew. It takes two to tell, since an operator may act only when a value rises.
// On the control itself they must have changed the same field, as its status also moves with pods and with timers.
func usualForEdit(run *rule.Run, watch int) (usual reaction) {
	var edits int
	drawn, changed := map[target]int{}, map[ownField]int{}
	for _, c := range lists.Where(run.Copies, func(c *history.Copy) bool { return c.Watch == watch }) {
		for _, step := range c.StepsOf(ledger.Rehearsal) {
			edits++
			writes := writesAfter(run, c, step)
			usual = reactionOf(run, c, writes, false)
			for _, t := range usual {
				drawn[t]++
			}
			for f := range ownFieldsChangedBy(run, c, writes) {
				changed[f]++
			}
		}
	}
	hasUsualField := map[target]bool{}
	for f, times := range changed {
		hasUsualField[f.target] = hasUsualField[f.target] || times == edits
	}
	return slices.DeleteFunc(usual, func(t target) bool { return drawn[t] < edits || t.part == ledger.Self && !hasUsualField[t] })
}

// ownField is one of the control itself.
type ownField struct {
	target target
	path   pointer.Pointer
}

func ownFieldsChangedBy(run *rule.Run, c *history.Copy, writes []*history.Write) map[ownField]bool {
	fields := map[ownField]bool{}
	for _, w := range writes {
		for _, change := range w.Changes() {
			if w.Part == ledger.Self && isWork(run, c, change) {
				fields[ownField{targetOf(run, w), change.Path}] = true
			}
		}
	}
	return fields
}

func isWork(run *rule.Run, c *history.Copy, change ledger.Change) bool {
	return change.Substantial() && !policy.Beats(run.Heartbeats(c), change.Path)
}

// usualForCreation returns what the first rehearsed control drew when it was new, less the children that controls may share.
func usualForCreation(run *rule.Run, watch int) reaction {
	for _, c := range run.Copies {
		if _, rehearsed := c.Step(ledger.Rehearsal); rehearsed && c.Watch == watch {
			created, _ := c.Step(ledger.Create)
			writes := slices.DeleteFunc(writesAfter(run, c, created), func(w *history.Write) bool { return mayBeShared(run, c, w) })
			return reactionOf(run, c, writes, false)
		}
	}
	return nil
}

// mayBeShared reports whether the next control may rightly find a child there, as with one Service for a group.
// That is one which is not named after its control, unless another control in its namespace got such a child of its own.
func mayBeShared(run *rule.Run, c *history.Copy, w *history.Write) bool {
	isAnothers := func(other *history.Write) bool {
		owner := other.SoleCopy()
		isAlike := other.Object.GroupResource() == w.Object.GroupResource() && other.Target != w.Target
		return other.Created() && isAlike && owner != nil && owner != c && owner.Object.Namespace == c.Object.Namespace &&
			!strings.Contains(other.Target.Name, owner.Token)
	}
	return targetOf(run, w).isChild() && !strings.Contains(w.Target.Name, c.Token) && !slices.ContainsFunc(run.Writes, isAnothers)
}
