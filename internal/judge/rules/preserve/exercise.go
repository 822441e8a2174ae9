package preserve

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

const nameAField = "; name a field that it acts on with `change`"

// stakes is what a check gave the operator to lose.
type stakes struct {
	// planted counts fields, and writes the operator's later writes to their objects.
	planted, writes int
	// sampleWrites counts those to controls and companions, each of which could have dropped a field of the sample.
	sampleWrites int
	// races counts the writes that another writer got in ahead of.
	races int
}

func stakesOf(run *rule.Run, check string) (s stakes) {
	for _, c := range run.CopiesOf(check) {
		for _, member := range c.Members {
			s.add(run, c, member)
		}
	}
	return s
}

func (s *stakes) add(run *rule.Run, c *history.Copy, member *history.Object) {
	firstPlanted := run.Last.Seq
	for _, step := range member.Steps {
		if step.Seq < c.Seq || len(step.Entry.Planted) == 0 {
			continue
		}
		s.planted, firstPlanted = s.planted+len(step.Entry.Planted), min(firstPlanted, step.Entry.Began)
		if step.Entry.Action == ledger.Interpose && racedWrite(member, run.Operator, step.Entry) != nil {
			s.races++
		}
	}
	for _, w := range run.OwnWrites(member.Writes) {
		if !w.Response.OK() || w.Seq < c.Seq {
			continue
		}
		if w.Seq > firstPlanted {
			s.writes++
		}
		if w.Part == ledger.Self || w.Part == ledger.Companion {
			s.sampleWrites++
		}
	}
}

func describeSurvival(run *rule.Run, held rule.Evidence) string {
	s := stakesOf(run, held.Check)
	if s.planted == 0 {
		return "no update dropped a field of the sample"
	}
	return fmt.Sprintf("%s of another writer survived %s", english.Plural(s.planted, "field", ""), english.Plural(s.writes, "write", ""))
}

func nothingAtStake(run *rule.Run, id string) []string {
	var remedy string
	if ignoredEdit(run, id) {
		remedy = nameAField
	}
	switch s := stakesOf(run, id); {
	case s.planted > 0 && s.writes == 0 && id == metadataID:
		return []string{run.Operator + " wrote to nothing that had the other writer's marks" + remedy}
	case s.planted > 0 && s.writes == 0:
		return []string{run.Operator + " wrote to nothing that had an unknown field" + remedy}
	case s.planted == 0 && s.sampleWrites == 0:
		return []string{"no object could store another writer's field, and " + run.Operator + " wrote to no control or companion"}
	}
	return nil
}

func describeRaces(run *rule.Run, held rule.Evidence) string {
	return "another writer got in ahead of " + english.Plural(stakesOf(run, held.Check).races, "write", "") + ", and lost nothing by that"
}

func noRace(run *rule.Run, id string) []string {
	switch {
	case ignoredEdit(run, id):
		return []string{run.Operator + " wrote nothing after the edit" + nameAField}
	case stakesOf(run, id).races == 0:
		return []string{run.Operator + " made no update or patch that could have replaced another writer's marks"}
	}
	return nil
}

// ignoredEdit reports whether a check edited controls, and the operator wrote for none of them from then on.
func ignoredEdit(run *rule.Run, check string) (ignored bool) {
	for _, c := range run.CopiesOf(check) {
		edits := c.StepsOf(ledger.Edit)
		if len(edits) == 0 {
			continue
		}
		lastEdit := edits[len(edits)-1].Entry.Began
		if slices.ContainsFunc(run.OwnWrites(c.Writes), func(w *history.Write) bool { return w.Seq > lastEdit && !w.Object.IsEvent() }) {
			return false
		}
		ignored = true
	}
	return ignored
}
