package failure

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// hastyRetries fails retries that stay quick while nothing else wakes the operator, and warns of those at a fixed interval.
func hastyRetries(run *rule.Run) (findings []rule.Finding) {
	for _, c := range run.Copies {
		retries := repetition.RetriesOf(run.History, c)
		if len(retries.Writes) == 0 {
			continue
		}
		finding := rule.Finding{Object: run.ObjectOf(c.Object)}
		refused := fmt.Sprintf("a quota refuses a %s of %s, and %s", run.Kind(retries.Writes[0].Object), finding.Object, run.Operator)
		switch interval := retries.Interval(); {
		case retries.AreHasty():
			finding.Message = fmt.Sprintf("%s does not back off: %d tries in %.1f s with no input%s",
				refused, len(retries.Writes), retries.Span().Seconds(), wakesItself(run, c, retries.Writes))
		case interval > 0:
			finding.Warning, finding.Message = true, fmt.Sprintf("%s tries again every %s, with no back-off", refused, interval.Round(100*time.Millisecond))
		default:
			continue
		}
		// The back-off is the reconcile's, and timing decides which of the refused kinds show its lack.
		findings = append(findings, finding.Stating(policy.Signature{Target: policy.OnSample, Detail: "no back-off"}).With(run, retries.Writes))
	}
	return findings
}

// wakesItself names the usual cause, if the control was changed after most of the tries.
func wakesItself(run *rule.Run, c *history.Copy, tries []*history.Write) string {
	changes := slices.DeleteFunc(run.OwnWrites(c.Self.Writes), func(w *history.Write) bool {
		return w.Seq < tries[0].Seq || w.Seq > tries[len(tries)-1].Seq || len(w.Changes()) == 0
	})
	if 2*len(changes) < len(tries) {
		return ""
	}
	return "; each changes its " + rule.FieldName(changes[0].Changes()[0].Path) + ", which brings the next pass"
}

func refusedKinds(run *rule.Run) (kinds []string) {
	for _, c := range run.Copies {
		if tries := repetition.RetriesOf(run.History, c).Writes; len(tries) > 0 {
			kinds = append(kinds, run.Kind(tries[0].Object))
		}
	}
	return lists.SortedSet(kinds)
}

func describeRetries(run *rule.Run, _ rule.Evidence) string {
	return "it backed off while a quota refused its " + english.WordSeries(refusedKinds(run), "and")
}

func nothingRefused(run *rule.Run, _ string) []string {
	if len(refusedKinds(run)) == 0 {
		return []string{run.Operator + " did not try to create the child that a quota would refuse"}
	}
	return nil
}
