package judge

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Suspect is a finding that rests on timing or on a trend, and so fails the run only if it is shown again.
type Suspect struct {
	Check string
	// origin is the check whose control it is about, and watch that control's.
	origin string
	watch  int
}

// AroseIn reports whether a check must act on a watch again to bring the finding about.
func (s Suspect) AroseIn(check string, watch int) bool {
	return (check == s.Check || check == s.origin) && (s.watch == watch || s.watch == policy.NoWatch)
}

// Suspects has one for each check and watch with such a finding. A loop shows on most controls, and one is enough.
func Suspects(h *history.History) (suspects []Suspect) {
	run := rule.NewRun(h, families)
	for _, finding := range findingsOf(run) {
		if !restsOnTiming(run, finding) {
			continue
		}
		next := Suspect{Check: finding.Check, watch: policy.NoWatch}
		if c := copyOf(run, finding); c != nil {
			next.origin, next.watch = c.Check, c.Watch
		}
		i := slices.IndexFunc(suspects, func(s Suspect) bool { return s.Check == next.Check && s.watch == next.watch })
		if i < 0 {
			suspects = append(suspects, next)
		} else if next.origin == next.Check || next.origin == "" {
			// Nothing special is needed to bring it about.
			suspects[i] = next
		}
	}
	return suspects
}

func restsOnTiming(run *rule.Run, finding rule.Finding) bool {
	return !finding.Warning && !run.Waived(finding.Check) && (finding.RestsOnTiming || checkWithID(run, finding.Check).RestsOnTiming)
}

func copyOf(run *rule.Run, finding rule.Finding) *history.Copy {
	if finding.Copy() != nil {
		return finding.Copy()
	}
	for _, c := range slices.Backward(run.Copies) {
		if run.ObjectOf(c.Object) == finding.Object {
			return c
		}
	}
	return nil
}

// showings says in which of the two passes something was found.
type showings struct{ first, second bool }

func (s showings) both() bool { return s.first && s.second }

func (s showings) plus(other showings) showings {
	return showings{s.first || other.first, s.second || other.second}
}

func showingsOf(run *rule.Run, finding rule.Finding, secondPass int) showings {
	first, last := finding.Seq(), finding.Seq()
	if len(finding.Timeline) > 0 {
		last = finding.Timeline[len(finding.Timeline)-1].Ledger
	} else if c := copyOf(run, finding); c != nil {
		first, last = c.Seq, c.Seq
	}
	return showings{first: first < secondPass, second: last > secondPass}
}

// softenUnconfirmed turns the findings that showed in only one of two passes into warnings.
func softenUnconfirmed(run *rule.Run, findings []rule.Finding) {
	secondPass, began := run.Phase(ledger.PhaseConfirm)
	if !began || !run.RemarksOn("").Has(ledger.ShownAgain) {
		return
	}
	deep, hasDeep := run.Phase(ledger.PhaseDeep)
	isSuspect := func(finding rule.Finding) bool {
		return restsOnTiming(run, finding) && (!hasDeep || finding.Seq() < deep.Seq)
	}
	byCheck, byFamily, confirmed := map[string]showings{}, map[string]showings{}, map[string]bool{}
	for _, finding := range findings {
		if isSuspect(finding) {
			shown := showingsOf(run, finding, secondPass.Seq)
			byCheck[finding.Check], byFamily[finding.Rule] = byCheck[finding.Check].plus(shown), byFamily[finding.Rule].plus(shown)
			confirmed[finding.Rule] = confirmed[finding.Rule] || byCheck[finding.Check].both()
		}
	}
	onAnotherWatch := recurredOnlyElsewhere(run, slices.DeleteFunc(slices.Clone(findings), func(f rule.Finding) bool { return !isSuspect(f) }), secondPass.Seq)
	for i, finding := range findings {
		// One fault may fall to two checks of a family in turn, as a loop that was cut short is a burst.
		recurred := byCheck[finding.Check].both() || byFamily[finding.Rule].both() && !confirmed[finding.Rule]
		if isSuspect(finding) && (!recurred || onAnotherWatch(finding)) {
			findings[i].Warning, findings[i].Message = true, "seen in only one of two tries: "+finding.Message
		}
	}
}

// recurredOnlyElsewhere tells the findings whose check has failed twice on another watch, and only once on theirs.
func recurredOnlyElsewhere(run *rule.Run, suspects []rule.Finding, secondPass int) func(rule.Finding) bool {
	type checkOnWatch struct {
		check string
		watch int
	}
	shown, confirmed := map[checkOnWatch]showings{}, map[string]bool{}
	for _, finding := range suspects {
		if c := copyOf(run, finding); c != nil {
			key := checkOnWatch{finding.Check, c.Watch}
			shown[key] = shown[key].plus(showingsOf(run, finding, secondPass))
			confirmed[finding.Check] = confirmed[finding.Check] || shown[key].both()
		}
	}
	return func(finding rule.Finding) bool {
		c := copyOf(run, finding)
		return c != nil && confirmed[finding.Check] && !shown[checkOnWatch{finding.Check, c.Watch}].both()
	}
}
