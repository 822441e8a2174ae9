package preserve

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// lossFinding words one of the fields that a write lost, so that a waiver of another does not cover it.
// lostBefore holds those that earlier writes to the object lost.
func lossFinding(run *rule.Run, w *history.Write, lost []loss, i int, lostBefore map[pointer.Pointer]bool) rule.Finding {
	named, verb, when, consequence := lost[i], "overwrote", "", ""
	finding := rule.Finding{Check: fieldsID, Fields: []string{string(named.Path)}}
	isLabelOrAnnotation := named.Path.Within("/metadata/labels") || named.Path.Within("/metadata/annotations")
	switch {
	case w.Part != "" || w.Target.Creator != run.Operator || !isLabelOrAnnotation:
	case lostBefore[named.Path] && loops.In(run).IsLooping(w):
		consequence = "; each time it is put back, " + run.Operator + " takes it away again"
	default:
		// Many operators mean the labels and annotations of their own children to be just those that they set.
		finding.Warning = true
	}
	if named.Op == ledger.Remove {
		verb = "dropped"
	}
	what := rule.FieldName(named.Path)
	if len(lost) > 1 {
		what += fmt.Sprintf(" and %d more", len(lost)-1)
	}
	if lostRace(w, lost) {
		finding.Check, when = raceID, " between its read and its write"
	} else if ledger.IsMark(named.Path) {
		finding.Check = metadataID
	}
	finding.Message = fmt.Sprintf("%s %s what %s had set%s: %s, on %s%s",
		run.Operator, verb, named.writer, when, what, run.ObjectOf(w.Target.Ref), consequence)
	return finding
}

// lostRace reports whether a write lost what was set just ahead of it, and nothing that was there at rest.
// A retry after a conflict has had the chance to read the field, so its loss is not the race's.
func lostRace(w *history.Write, lost []loss) bool {
	return lists.All(lost, func(l loss) bool { return l.interposed != nil }) &&
		slices.ContainsFunc(lost, func(l loss) bool { return racedWrite(w.Target, w.Operator, *l.interposed) == w })
}

// racedWrite returns the write that the recorder held for an Interpose step, or nil.
func racedWrite(object *history.Object, operator string, step ledger.Step) *history.Write {
	raced, _ := lists.Find(object.Writes, func(w *history.Write) bool {
		// Of the subresources, only a pod's status is raced.
		return w.Operator == operator && w.Seq >= step.Began && (w.Subresource == "" || object.Is("pods"))
	})
	return raced
}
