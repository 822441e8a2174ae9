package upgrade

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// roll is one field by which a write of the operator's has pods replaced.
type roll struct {
	*history.Write
	field pointer.Pointer
}

type rollKind struct {
	resource schema.GroupResource
	field    pointer.Pointer
}

func (r roll) kind() rollKind { return rollKind{r.Object.GroupResource(), r.field} }

// rolls divides those that followed the upgrade with no input.
type rolls struct {
	// byUpgrade are on an inherited control's own workloads, and shared on one that serves no one copy.
	byUpgrade, shared []roll
	// atAnyStart came again after the restart, and are for restart/unchanged or quiet to report.
	atAnyStart []roll
}

var sortRolls = rule.Once(func(run *rule.Run) (sorted rolls) {
	if len(inherited(run)) == 0 {
		return sorted
	}
	all, restart := allRolls(run), math.MaxInt
	if phase, restarted := run.Phase(ledger.PhaseRestart); restarted {
		restart = phase.Seq
	}
	repeated := repeatedAfter(run, all, restart)
	for _, r := range all {
		c := r.SoleCopy()
		switch {
		case r.Seq > restart:
		case c == nil && r.Seq < firstEdit(run, run.Copies...) && isSharedLegacy(run, r.Target) && !r.recursIn(all):
			sorted.shared = append(sorted.shared, r)
		case !slices.Contains(inherited(run), c) || r.Seq > firstEdit(run, c):
		case repeated[r.kind()]:
			sorted.atAnyStart = append(sorted.atAnyStart, r)
		default:
			sorted.byUpgrade = append(sorted.byUpgrade, r)
		}
	}
	return sorted
})

func allRolls(run *rule.Run) (all []roll) {
	for _, w := range run.Results() {
		for _, field := range rolledBy(run.History, w) {
			all = append(all, roll{w, field})
		}
		if givesWay(run, w) {
			all = append(all, roll{w, replicas})
		}
	}
	return all
}

const replicas pointer.Pointer = "/spec/replicas"

// givesWay reports whether a write scales an inherited workload whose control has got a new one of that kind, as when it is renamed.
func givesWay(run *rule.Run, w *history.Write) bool {
	c := w.SoleCopy()
	if !w.Touches(replicas) || !slices.Contains(inherited(run), c) || !slices.Contains(evidence.Workloads(run.History, c), w.Target) {
		return false
	}
	return slices.ContainsFunc(run.OwnWrites(c.Writes), func(other *history.Write) bool {
		return other.Created() && other.Object.GroupResource() == w.Object.GroupResource() && other.Seq < firstEdit(run, c)
	})
}

// repeatedAfter finds the kinds of roll that hit an inherited control's workload, or its replacement, a second time.
// A roll that only gets to its next pod after the restart is still the upgrade's.
func repeatedAfter(run *rule.Run, all []roll, restart int) map[rollKind]bool {
	repeated := map[rollKind]bool{}
	for _, again := range all {
		if again.Seq < restart || !slices.Contains(inherited(run), again.SoleCopy()) {
			continue
		}
		isRepeated := func(first roll) bool {
			hitsAgain := again.Target == first.Target || again.Target.Before(first.Seq) == nil
			return first.Seq < restart && first.kind() == again.kind() && first.SoleCopy() == again.SoleCopy() && hitsAgain
		}
		repeated[again.kind()] = repeated[again.kind()] || slices.ContainsFunc(all, isRepeated)
	}
	return repeated
}

// firstEdit returns the entry after which the operator may have had an input for one of the copies, beyond their creation.
func firstEdit(run *rule.Run, copies ...*history.Copy) int {
	start, _ := run.Phase(ledger.PhaseStart)
	first := math.MaxInt
	for _, c := range copies {
		for _, step := range c.Steps {
			if action := step.Entry.Action; step.Seq > start.Seq && action.Sends() && action != ledger.Create {
				first = min(first, step.Entry.Began+1)
			}
		}
	}
	return first
}

func isSharedLegacy(run *rule.Run, object *history.Object) bool {
	return slices.Contains(evidence.Workloads(run.History, inherited(run)[0]), object)
}

// recursIn reports whether a later write rolls the same workload in the same way, as one does for each new control.
func (r roll) recursIn(all []roll) bool {
	return slices.ContainsFunc(all, func(other roll) bool { return other.Seq != r.Seq && other.Target == r.Target && other.field == r.field })
}

// rolledWorkloads finds the workloads that the new release rolled or replaced, although nothing but the release had changed.
func rolledWorkloads(run *rule.Run) []rule.Finding {
	findings := findingsFor(run, sortRolls(run).byUpgrade)
	for _, finding := range findingsFor(run, sortRolls(run).shared) {
		finding.Warning = true
		finding.Message += "; it serves no one control, so a new control may be the cause"
		findings = append(findings, finding)
	}
	return findings
}

// findingsFor has one for each workload.
func findingsFor(run *rule.Run, all []roll) (findings []rule.Finding) {
	for target, alike := range lists.GroupBy(all, func(r roll) *history.Object { return r.Target }) {
		finding := rule.Finding{Object: run.ObjectOf(target.Ref)}
		var writes []*history.Write
		for _, r := range alike {
			writes = lists.AppendNew(writes, r.Write)
			if r.field != wholeObject {
				finding.Fields = lists.AppendNew(finding.Fields, string(r.field))
			}
		}
		finding.Message = fmt.Sprintf("%s from %s, %s %s", situation, run.EarlierRelease, run.Operator, describe(finding, writes))
		findings = append(findings, finding.With(run, writes))
	}
	return findings
}

func describe(finding rule.Finding, writes []*history.Write) string {
	switch named := lists.First(finding.Fields, rule.ItemsNamed); {
	case slices.ContainsFunc(writes, (*history.Write).Deletes):
		return fmt.Sprintf("deleted %s", finding.Object)
	case len(named) == 0:
		return fmt.Sprintf("evicted %s", finding.Object)
	case slices.Equal(named, []string{string(replicas)}):
		return fmt.Sprintf("scaled %s, and made another in its place", finding.Object)
	default:
		return fmt.Sprintf("rolled %s by changing %s", finding.Object, strings.Join(rule.FieldNames(named), ", "))
	}
}
