package collision

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// writesToForeign fails a write that takes someone else's object, or its content, away from them.
// One that only sets fields on it warns, since most operators update a child by its name alone.
func writesToForeign(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	for _, w := range run.OwnWrites(run.Writes) {
		if w.Part != ledger.Foreign || !run.Observed(w) || isHarmless(w) || isGone(w) {
			continue
		}
		control := w.Target.Copy
		finding := rule.Finding{Fields: rule.FieldsOf([]*history.Write{w})}
		var did string
		switch {
		case w.Deletes():
			did = rule.Did(w)
		case overwrites(w):
			did = "overwrote"
		case adopts(w):
			// An object whose name is no control's may be there to be shared.
			did, finding.Warning = tense(w, "adopted", "adopt"), !strings.Contains(w.Target.Path(), control.Token)
		default:
			did, finding.Warning = rule.Did(w), true
		}
		finding.Message = fmt.Sprintf("%s belongs to someone else, and %s %s it in place of a child of %s",
			run.ObjectOf(w.Target.Ref), run.Operator, did, run.ObjectOf(control.Object))
		found.Add(w, finding)
	}
	return found.Findings()
}

// isHarmless is true of a create, whose 409 is how an operator finds out, and of a write that changed nothing or was guarded.
func isHarmless(w *history.Write) bool {
	return w.Verb == "create" && w.Subresource == "" || w.Response.Status == http.StatusConflict || w.Response.OK() && !w.Alters()
}

// isGone reports whether the foreign object had been deleted before a write to its name.
func isGone(w *history.Write) bool {
	return slices.ContainsFunc(w.Target.Versions, func(version *history.Version) bool { return version.Deleted && version.Seq < w.Seq })
}

// overwrites reports whether a write costs the owner their data, or replaces the object as a whole.
// Labels alone do not show that: many operators set just their own on whatever they write to.
func overwrites(w *history.Write) bool {
	loses := func(fields ...string) bool {
		theirs := pointer.To(fields...).Child(ledger.ForeignKey)
		return slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return change.Path == theirs })
	}
	return loses("data") || loses("metadata", "labels") && loses("metadata", "annotations")
}

// adopts reports whether a write gives its target an owner, with which the garbage collector will delete it.
func adopts(w *history.Write) bool {
	if !w.Response.OK() {
		return len(w.Owners) > 0
	}
	return slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool {
		return change.Op == ledger.Add && change.Path.Within("/metadata/ownerReferences")
	})
}

func tense(w *history.Write, past, attempt string) string {
	if w.Response.OK() {
		return past
	}
	return "tried to " + attempt
}

// foreignKinds lists the kinds of which an object was planted.
func foreignKinds(run *rule.Run) (kinds []string) {
	for _, c := range run.Copies {
		for _, member := range c.Members {
			if kind := run.Kind(member.Ref); member.Part == ledger.Foreign && member.Latest() != nil && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	slices.Sort(kinds)
	return kinds
}

func describeForeign(run *rule.Run, _ rule.Evidence) string {
	return "it left alone someone else's " + english.WordSeries(foreignKinds(run), "and") + " under a child's name"
}

func nothingPlanted(run *rule.Run, _ string) []string {
	if len(foreignKinds(run)) == 0 {
		return []string{"no object could be planted under a child's name"}
	}
	return nil
}
