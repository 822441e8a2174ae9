// Package resync judges whether the operator writes nothing on another pass over an unchanged object.
package resync

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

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

// recurrence is one kind of write, over all the passes of a control.
type recurrence struct {
	kind repetition.Kind
	// reason is an Event's. Those of one creation in stages all differ.
	reason  string
	changes bool
	writes  []*history.Write
	passes  int
}

func writesAtResyncs(run *rule.Run) (findings []rule.Finding) {
	for _, c := range run.Copies {
		passes := passesOver(run, c)
		recurrences := recurrencesIn(passes)
		for _, h := range recurrences {
			// A change's own event may draw one more write, which goes with it.
			isEcho := !h.changes && slices.ContainsFunc(recurrences, func(other *recurrence) bool { return other.changes && other.kind == h.kind })
			// What only costs is reported once, for the sample.
			if finding := h.finding(run, c, len(passes)); !isEcho && (c.Check == unchangedID || !finding.Warning) {
				findings = append(findings, finding.With(run, h.writes))
			}
		}
	}
	return findings
}

// recurrencesIn returns those that recur, in the order of their first writes.
func recurrencesIn(passes []pass) (recurrences []*recurrence) {
	for _, p := range passes {
		counted := map[*recurrence]bool{}
		for _, w := range p.writes {
			kind, changes := repetition.KindOf(w), w.Alters() && !w.Object.IsEvent()
			i := slices.IndexFunc(recurrences, func(h *recurrence) bool { return h.kind == kind && h.reason == w.Reason && h.changes == changes })
			if i < 0 {
				i, recurrences = len(recurrences), append(recurrences, &recurrence{kind: kind, reason: w.Reason, changes: changes})
			}
			h := recurrences[i]
			h.writes = append(h.writes, w)
			if !counted[h] {
				h.passes, counted[h] = h.passes+1, true
			}
		}
	}
	return slices.DeleteFunc(recurrences, func(h *recurrence) bool { return h.passes < recurs })
}

func (h *recurrence) finding(run *rule.Run, c *history.Copy, passes int) rule.Finding {
	first := h.writes[0]
	finding := rule.Finding{Object: run.ObjectOf(first.Target.Ref), Warning: !h.changes || h.passes < failsAt}
	var did string
	switch {
	case first.Object.IsEvent():
		finding.Object = run.ObjectOf(c.Object)
		did = fmt.Sprintf("posted an Event%s about %s", loops.ReasonsOf(h.writes), finding.Object)
	case first.Created() || first.Deletes() && h.changes:
		did = fmt.Sprintf("%s %s", rule.Did(first), finding.Object)
	case h.changes:
		finding.Fields = rule.FieldsOf(h.writes)
		// The first may have added the field that the others change.
		last := h.writes[len(h.writes)-1]
		did = fmt.Sprintf("wrote to %s, which %s", finding.Object, rule.EffectOf(last))
		if last.MovesOnlyTime() {
			did += fmt.Sprintf("; if %s is a heartbeat, declare it under `heartbeats`", last.Changes()[0].Path)
		}
	case first.Response.OK():
		did = fmt.Sprintf("sent %s for %s, which changes nothing", nameOf(first), finding.Object)
	default:
		did = fmt.Sprintf("%s %s, and got status %d", rule.Did(first), finding.Object, first.Response.Status)
	}
	finding.Message = fmt.Sprintf("at %d of %d resyncs with no change, %s %s", h.passes, passes, run.Operator, did)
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
	for _, c := range run.Copies {
		if c.Check != unchangedID {
			continue
		}
		for _, p := range passesOver(run, c) {
			resyncs, objects = resyncs+1, max(objects, p.sent)
		}
	}
	return fmt.Sprintf("no write recurred over %s of up to %s", english.Plural(resyncs, "resync", ""), english.Plural(objects, "object", ""))
}

func notReconciled(run *rule.Run, _ string) (reasons []string) {
	for _, c := range run.Copies {
		if _, tried := c.Step(ledger.Resync); !tried || c.Check != unchangedID {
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
