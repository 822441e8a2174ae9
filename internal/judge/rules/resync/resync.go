// Package resync judges whether the operator writes nothing on another pass over an unchanged object.
package resync

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

const unchangedID = "resync/unchanged"

// Family has the checks.
var Family = rule.Family{
	Name: "resync",
	Checks: []rule.Check{{
		ID: unchangedID, Rule: writesAtResyncs, Pass: describePasses, NotExercised: notReconciled,
		NeedsRounds: true, Situation: "after a resync",
	}},
}

const (
	// recurs is how many passes must have a kind of write. In one it may be work that was still to do.
	recurs = 2
	// failsAt is how many make a change a failure. The check has one to spare, for a pass in which another writer got in.
	failsAt = 3
)

// writeKind is what the writes of a recurrence have in common.
type writeKind struct {
	kind repetition.Kind
	// reason is an Event's. Those of one creation in stages all differ.
	reason  string
	changes bool
}

func kindOf(w *history.Write) writeKind {
	return writeKind{repetition.KindOf(w), w.Reason, w.Alters() && !w.Object.IsEvent()}
}

// recurrence is one kind of write, over all the passes of a control.
type recurrence struct {
	writeKind
	writes []*history.Write
	passes int
}

func writesAtResyncs(run *rule.Run) (findings []rule.Finding) {
	for _, c := range run.Copies {
		passes := passesOver(run, c)
		recurrences := recurrencesIn(passes)
		for _, r := range recurrences {
			// A change's own event may draw one more write, which goes with it.
			isEcho := !r.changes && slices.ContainsFunc(recurrences, func(other recurrence) bool { return other.changes && other.kind == r.kind })
			// What only costs is reported once, for the sample.
			if finding := r.finding(run, c, len(passes)); !isEcho && (c.Check == unchangedID || !finding.Warning) {
				findings = append(findings, finding.With(run, r.writes))
			}
		}
	}
	return findings
}

// recurrencesIn returns those that recur, in the order of their first writes.
func recurrencesIn(passes []pass) (recurrences []recurrence) {
	var all []*history.Write
	passesWith := map[writeKind]int{}
	for _, p := range passes {
		all = append(all, p.writes...)
		for kind := range lists.GroupBy(p.writes, kindOf) {
			passesWith[kind]++
		}
	}
	for kind, writes := range lists.GroupBy(all, kindOf) {
		if passesWith[kind] >= recurs {
			recurrences = append(recurrences, recurrence{kind, writes, passesWith[kind]})
		}
	}
	return recurrences
}

func (r recurrence) finding(run *rule.Run, c *history.Copy, passes int) rule.Finding {
	first := r.writes[0]
	finding := rule.Finding{Object: run.ObjectOf(first.Target.Ref), Warning: !r.changes || r.passes < failsAt}
	var did string
	switch {
	case first.Object.IsEvent():
		finding.Object = run.ObjectOf(c.Object)
		did = fmt.Sprintf("posted an Event%s about %s", loops.ReasonsOf(r.writes), finding.Object)
	case first.Created() || first.Deletes() && r.changes:
		did = fmt.Sprintf("%s %s", rule.Did(first), finding.Object)
	case r.changes:
		finding.Fields = rule.FieldsOf(r.writes...)
		// The first may have added the field that the others change.
		last := r.writes[len(r.writes)-1]
		did = fmt.Sprintf("wrote to %s, which %s", finding.Object, rule.EffectOf(last))
		if last.MovesOnlyTime() {
			did += fmt.Sprintf("; if %s is a heartbeat, declare it under `heartbeats`", last.Changes()[0].Path)
		}
	case first.Response.OK():
		did = fmt.Sprintf("sent %s for %s, which changes nothing", nameOf(first), finding.Object)
	default:
		did = fmt.Sprintf("%s %s, and got status %d", rule.Did(first), finding.Object, first.Response.Status)
	}
	finding.Message = fmt.Sprintf("at %d of %d resyncs with no change, %s %s", r.passes, passes, run.Operator, did)
	return finding
}

// nameOf words a request, such as "an update of status".
func nameOf(w *history.Write) string {
	name := "a " + w.Verb
	if w.Verb == "update" {
		name = "an update"
	}
	if w.Subresource != "" {
		name += " of " + w.Subresource
	}
	return name
}

func describePasses(run *rule.Run, _ rule.Evidence) string {
	var resyncs, objects int
	for _, c := range run.CopiesOf(unchangedID) {
		for _, p := range passesOver(run, c) {
			resyncs, objects = resyncs+1, max(objects, p.sent)
		}
	}
	return fmt.Sprintf("no write recurred over %s of up to %s", english.Plural(resyncs, "resync", ""), english.Plural(objects, "object", ""))
}

func notReconciled(run *rule.Run, _ string) (reasons []string) {
	for _, c := range run.CopiesOf(unchangedID) {
		if _, tried := c.Step(ledger.Resync); !tried {
			continue
		}
		passes, control := passesOver(run, c), run.ObjectOf(c.Object)
		switch {
		case len(passes) < failsAt:
			reasons = append(reasons, fmt.Sprintf("%s had no watch open that could carry %s once more, in all but %s",
				run.Operator, control, english.Plural(len(passes), "try", "tries")))
		case slices.ContainsFunc(passes, func(p pass) bool { return p.answered }):
		case evidence.CopiesVersion(c):
			reasons = append(reasons, fmt.Sprintf("%s copies the resourceVersion of %s, and its client may drop an event that has no new one",
				run.Operator, control))
		case slices.ContainsFunc(run.Views(), isFabric8):
			reasons = append(reasons, fmt.Sprintf("%s showed no sign of reconciling %s, and the Java Operator SDK does that only for a new generation",
				run.Operator, control))
		}
	}
	return reasons
}

// isFabric8 finds the client under the Java Operator SDK. By default the SDK drops both kinds of event, and resyncs on a timer of its own.
func isFabric8(view *history.View) bool { return view.Manager == "fabric8-kubernetes-client" }
