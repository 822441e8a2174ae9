package collision

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// confusedNamesakes finds what the operator did to a control for its namesakes, and a namesake that it took for the control.
func confusedNamesakes(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	var ignored []rule.Finding
	for _, c := range run.Copies {
		if len(c.Namesakes) == 0 {
			continue
		}
		r := resident{c, c.Namesakes[0]}
		for _, w := range r.writes(run) {
			if w.AltersSubstantially() && !r.happensAnyway(run, w) {
				found.AddChanges(w, rule.Finding{RestsOnTiming: true, Message: fmt.Sprintf(
					"only a namesake of %s in another namespace had changed, and %s %s %s",
					run.ObjectOf(c.Object), run.Operator, rule.Did(w), run.ObjectOf(w.Target.Ref))})
			}
		}
		for _, namesake := range c.Namesakes {
			if deleted, wasIgnored := ignoredUntil(run, namesake); wasIgnored && evidence.WroteTo(c, run.Operator) {
				ignored = append(ignored, rule.Finding{RestsOnTiming: true, Object: run.ObjectOf(namesake.Object), Message: fmt.Sprintf(
					"%s wrote nothing for %s, which has the name of %s", run.Operator, run.ObjectOf(namesake.Object), c.Object.Path()),
				}.At(deleted).About(namesake))
			}
		}
	}
	return append(found.Findings(), ignored...)
}

// ignoredUntil reports whether a control lived and was deleted with no write for it, although later ones were handled.
func ignoredUntil(run *rule.Run, c *history.Copy) (deletedAt int, ignored bool) {
	deleted, wasDeleted := c.Step(ledger.Delete)
	return deleted.Seq, c.Role != ledger.Decoy && wasDeleted && !evidence.WroteTo(c, run.Operator)
}
