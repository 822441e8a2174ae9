package preserve

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// lossFinding words what one write lost. lostBefore holds the fields that earlier writes to the object lost.
func lossFinding(run *rule.Run, w *history.Write, lost []loss, lostBefore map[pointer.Pointer]bool) rule.Finding {
	finding, named, consequence := rule.Finding{Check: fieldsID}, lost[0], ""
	if run.Policy.IsV2() && w.Part == "" && w.Target.Creator == run.Operator {
		// Many operators mean the labels and annotations of their own children to be just those that they set.
		graver := slices.IndexFunc(lost, func(l loss) bool { return !isLabelOrAnnotation(l.Path) })
		fought := slices.IndexFunc(lost, func(l loss) bool { return lostBefore[l.Path] })
		switch {
		case graver >= 0:
			named = lost[graver]
		case fought >= 0 && writesOfLoops(run)[w]:
			named, consequence = lost[fought], "; each time it is put back, "+run.Operator+" takes it away again"
			finding.RestsOnTiming = true
		default:
			finding.Warning = true
		}
	}

	for _, each := range lost {
		finding.Fields = append(finding.Fields, string(each.Path))
	}
	verb, when, what := "overwrote", "", rule.FieldName(named.Path)
	if named.Op == ledger.Remove {
		verb = "dropped"
	}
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

// byStanding parts the losses that a waiver or the baseline covers from the rest, which are then judged as if they were all.
func byStanding(run *rule.Run, w *history.Write, lost []loss, lostBefore map[pointer.Pointer]bool) [][]loss {
	var open, accepted []loss
	for _, each := range lost {
		if run.Accepts("preserve", w, lossFinding(run, w, []loss{each}, lostBefore)) {
			accepted = append(accepted, each)
		} else {
			open = append(open, each)
		}
	}
	return slices.DeleteFunc([][]loss{open, accepted}, func(alike []loss) bool { return alike == nil })
}

func isLabelOrAnnotation(path pointer.Pointer) bool {
	return path.Within("/metadata/labels") || path.Within("/metadata/annotations")
}

var writesOfLoops = rule.Once(func(run *rule.Run) map[*history.Write]bool {
	writes := map[*history.Write]bool{}
	for _, loop := range loops.In(run).Loops {
		for _, w := range loop.Writes() {
			writes[w] = true
		}
	}
	return writes
})

// lostRace reports whether a write lost what was set just ahead of it, and nothing that was there at rest.
// A retry after a conflict has had the chance to read the field, so its loss is not the race's.
func lostRace(w *history.Write, lost []loss) bool {
	return !slices.ContainsFunc(lost, func(l loss) bool { return l.interposed == nil }) &&
		slices.ContainsFunc(lost, func(l loss) bool { return racedWrite(w.Target, w.Operator, *l.interposed) == w })
}

// racedWrite returns the write that the recorder held for an Interpose step, or nil.
func racedWrite(object *history.Object, operator string, step ledger.Step) *history.Write {
	for _, w := range object.Writes {
		// Of the subresources, only a pod's status is raced.
		if w.Operator == operator && w.Seq >= step.Began && (w.Subresource == "" || object.Is("pods")) {
			return w
		}
	}
	return nil
}
