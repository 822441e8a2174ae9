// Package preserve judges whether the operator leaves in place what other writers have set.
package preserve

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

const (
	metadataID = "preserve/metadata"
	fieldsID   = "preserve/fields"
	raceID     = "preserve/race"
)

// Family has one rule. What was lost, and when it had been set, decides the check.
var Family = rule.Family{
	Name: "preserve",
	Checks: []rule.Check{
		{ID: metadataID, Rule: rule.Only(metadataID, losses), Pass: describeSurvival, Exceptions: owned, NotExercised: marksUntouched},
		{ID: fieldsID, Rule: rule.Only(fieldsID, losses), Pass: describeSurvival, Exceptions: owned},
		{ID: raceID, Rule: rule.Only(raceID, losses), Pass: describeSurvival, Exceptions: owned},
	},
}

// losses finds the writes that cost another writer a field.
var losses = rule.Once(func(run *rule.Run) []rule.Finding {
	found, forbidden := run.NewCollector(), map[*history.Write]bool{}
	for _, w := range scope.Sort(run).Forbidden {
		forbidden[w] = true
	}
	inScope := func(w *history.Write) bool {
		return w != nil && w.Operator == run.Operator && run.Observed(w) && !forbidden[w]
	}
	var objects []*history.Object
	listed := map[*history.Object]bool{}
	for _, w := range scope.Sort(run).Allowed {
		if !listed[w.Target] && w.Response.OK() && !run.FullyOwns(w.Target) {
			objects, listed[w.Target] = append(objects, w.Target), true
		}
	}
	for _, object := range objects {
		var holdings holdings
		for _, version := range object.Versions {
			if version.Previous == nil {
				holdings = map[pointer.Pointer]holding{}
			}
			w := object.Author(version)
			if culprit, finalizer := releaser(object, version); inScope(culprit) {
				found.Add(culprit, lossFinding(run, culprit, []ledger.Change{{Op: ledger.Remove, Path: finalizer}}, holding{writer: harnessWriter}))
			} else if w == nil || w.Operator != run.Operator {
				holdings.credit(run, object, version)
			} else if lost, from := holdings.take(w); len(lost) > 0 && inScope(w) {
				found.Add(w, lossFinding(run, w, lost, from))
			}
		}
	}
	return found.Findings()
})

func lossFinding(run *rule.Run, w *history.Write, lost []ledger.Change, from holding) rule.Finding {
	finding, what := rule.Finding{Check: fieldsID}, rule.FieldName(lost[0].Path)
	for _, change := range lost {
		finding.Fields = append(finding.Fields, string(change.Path))
	}
	if len(lost) > 1 {
		what += fmt.Sprintf(" and %d more", len(lost)-1)
	}
	verb, when := "overwrote", ""
	if lost[0].Op == ledger.Remove {
		verb = "dropped"
	}
	if from.raced {
		finding.Check, when = raceID, " between its read and its write"
	} else if ledger.IsMark(lost[0].Path) {
		finding.Check = metadataID
	}
	finding.Message = fmt.Sprintf("%s %s what %s had set%s: %s, on %s", run.Operator, verb, from.writer, when, what, run.ObjectOf(w.Target.Ref))
	return finding
}

// releaser returns the write that let a control go although the harness still held it, and that finalizer.
// No version shows this: the API server deletes an object in place of storing it without its last finalizer.
func releaser(object *history.Object, version *history.Version) (*history.Write, pointer.Pointer) {
	if !version.Deleted || version.Previous == nil || !version.Previous.Deleting || object.Part != ledger.Self {
		return nil, ""
	}
	held, last := slices.IndexFunc(version.Previous.Finalizers, ledger.IsHarnessMark), ledger.Step{}
	for _, step := range object.Steps {
		if step.Entry.Began < version.Seq && step.Entry.Action.Sends() {
			last = step.Entry
		}
	}
	for _, w := range slices.Backward(object.Writes) {
		if held >= 0 && last.Action == ledger.Delete && last.Held && w.Seq > last.Began && w.Seq < version.Seq && w.Response.OK() && !w.Deletes() {
			return w, pointer.To("metadata", "finalizers", version.Previous.Finalizers[held])
		}
	}
	return nil, ""
}

func describeSurvival(run *rule.Run, held rule.Evidence) string {
	planted, writes := plantedBy(run, held.Check)
	if planted == 0 {
		return "no update dropped a field of the sample"
	}
	return fmt.Sprintf("%s of another writer survived %s", english.Plural(planted, "field", ""), english.Plural(writes, "write", ""))
}

func marksUntouched(run *rule.Run, id string) []string {
	if planted, writes := plantedBy(run, id); planted > 0 && writes == 0 {
		return []string{run.Operator + " wrote to nothing that had the other writer's marks; name a field that it acts on with `change`"}
	}
	return nil
}

// plantedBy counts the fields that a check planted, and the operator's later writes to their objects.
func plantedBy(run *rule.Run, check string) (fields, writes int) {
	for _, c := range run.Copies {
		for _, member := range c.Members {
			first := 0
			for _, step := range slices.Backward(member.Steps) {
				if c.Check == check && step.Seq > c.Seq && len(step.Entry.Planted) > 0 {
					fields, first = fields+len(step.Entry.Planted), step.Entry.Began
				}
			}
			for _, w := range member.Writes {
				if first > 0 && w.Seq > first && w.Operator == run.Operator {
					writes++
				}
			}
		}
	}
	return fields, writes
}

func owned(p policy.Policy) (exceptions []rule.Exception) {
	for _, watch := range p.Watches {
		for _, entry := range watch.Owns {
			exceptions = append(exceptions, rule.Exception{Key: "owns", Entry: entry.Resource, Reason: entry.Reason})
		}
	}
	return exceptions
}
