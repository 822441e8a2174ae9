package judge

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Doubts lists the failures whose scenarios are to be replayed.
func Doubts(h *history.History) (doubts []evidence.Doubt) {
	run := rule.NewRun(h, families)
	findings, _ := withoutWhatFollows(run, findingsOf(run))
	for _, i := range seenOnce(run, findings) {
		doubts = append(doubts, doubtOf(run, findings[i])...)
	}
	return doubts
}

// doubtOf has one for each watch on which a finding may have arisen.
func doubtOf(run *rule.Run, finding rule.Finding) (doubts []evidence.Doubt) {
	if c := finding.Copy(); c != nil {
		return []evidence.Doubt{{Check: finding.Check, Scenario: c.Check, Watch: c.Watch}}
	}
	for _, step := range run.RoundOf(finding.Seq()).Steps {
		if c := run.Object(step.Entry.Object).Copy; c != nil {
			doubts = lists.AppendNew(doubts, evidence.Doubt{Check: finding.Check, Scenario: c.Check, Watch: c.Watch})
		}
	}
	return doubts
}

// seenOnce returns the places of the failures that rest on timing, and whose rule has failed in only one round on their watch.
// One whose situation cannot be brought about again, as that of a first install, an upgrade or a restart, is not among them.
func seenOnce(run *rule.Run, findings []rule.Finding) (places []int) {
	type fault struct {
		rule  string
		watch int
	}
	faultOf := func(finding rule.Finding) fault {
		if c := finding.Copy(); c != nil {
			return fault{finding.Signatures()[0].Rule, c.Watch}
		}
		return fault{finding.Signatures()[0].Rule, policy.NoWatch}
	}
	rounds := map[fault][]*history.Round{}
	for i, finding := range findings {
		if !finding.RestsOnTiming || finding.Warning || run.Waived(finding.Check) {
			continue
		}
		places = append(places, i)
		key := faultOf(finding)
		rounds[key] = lists.AppendNew(rounds[key], run.RoundOf(finding.Seq()))
		for _, w := range finding.AllWrites() {
			rounds[key] = lists.AppendNew(rounds[key], run.RoundOf(w.Seq))
		}
	}
	restart, restarted := run.Phase(ledger.PhaseRestart)
	return slices.DeleteFunc(places, func(i int) bool {
		shown := rounds[faultOf(findings[i])]
		isUpgrade := slices.ContainsFunc(doubtOf(run, findings[i]), func(d evidence.Doubt) bool { return ledger.FamilyOf(d.Scenario) == "upgrade" })
		return len(shown) > 1 || shown[0].Starts || isUpgrade || restarted && findings[i].Seq() > restart.Seq
	})
}

// softenUnconfirmed turns the failures that their replay did not bring about again into warnings.
func softenUnconfirmed(run *rule.Run, findings []rule.Finding) {
	for _, i := range seenOnce(run, findings) {
		if run.RemarksOn(findings[i].Check).Has(ledger.ShownAgain) {
			findings[i].Warning, findings[i].Message = true, "seen in only one of two tries: "+findings[i].Message
		}
	}
}
