package failure

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	// A retry is hasty if it comes within one hasteShare of a window, and a run of them must last hastyShares.
	hasteShare  = 5
	hastyShares = 4
	// steadyPauses of one length show a fixed interval.
	steadyPauses = 3
	// firstRetry is where a work queue's back-off starts. Tries within onePass may be those of one reconcile.
	firstRetry = 5 * time.Millisecond
	onePass    = 50 * time.Millisecond
)

// retry is a try that followed another by the same process.
type retry struct {
	*history.Write
	pause time.Duration
	// early says that an exponential back-off would by then have waited twice as long. Before
	// that, evenly spaced tries show only how long the operator's queue takes to come round.
	early bool
}

func retriesAmong(tries []*history.Write) (retries []retry) {
	var backOff, passBegan time.Duration
	for i, w := range tries {
		if i == 0 || w.Process != tries[i-1].Process {
			backOff, passBegan = firstRetry, w.At
			continue
		}
		pause := w.At - tries[i-1].At
		retries = append(retries, retry{Write: w, pause: pause, early: 2*pause < backOff})
		if w.At-passBegan >= onePass {
			backOff, passBegan = min(2*backOff, time.Hour), w.At
		}
	}
	return retries
}

// refusedTries lists the writes that the recorder refused for a starved control.
func refusedTries(h *history.History, c *history.Copy) []*history.Write {
	if c.Role != ledger.StarvedControl {
		return nil
	}
	return slices.DeleteFunc(h.OwnWrites(c.Writes), func(w *history.Write) bool { return !w.Response.Injected || w.SoleCopy() != c })
}

// Undecided says so while a control's retries keep an even pace that a back-off could still explain.
// Only the first process is waited for, as a restart begins the back-off anew.
func Undecided(h *history.History, now time.Duration) string {
	for _, c := range h.Copies {
		tries, window := refusedTries(h, c), h.Policy.Pace(c.Watch).Window
		retries := retriesAmong(tries)
		if len(retries) < 2 || tries[0].Process != tries[len(tries)-1].Process {
			continue
		}
		last, before := retries[len(retries)-1], retries[len(retries)-2]
		if last.pause > window || isLonger(last.pause, before.pause) || isLonger(now-last.At, last.pause) {
			continue
		}
		if first := slices.IndexFunc(retries, func(r retry) bool { return r.early }); first < 0 || last.At-retries[first].At < hastyShares*window/hasteShare {
			return h.Operator + " retries at an even pace, which may yet turn out to be a back-off"
		}
	}
	return ""
}

// isLonger is halfway between an even pace and a doubling.
func isLonger(pause, before time.Duration) bool { return 2*pause > 3*before }

// hastyRetries fails retries that stay quick while nothing else wakes the operator, and warns of those at a fixed interval.
func hastyRetries(run *rule.Run) (findings []rule.Finding) {
	for _, c := range run.Copies {
		tries, haste := refusedTries(run.History, c), run.Policy.Pace(c.Watch).Window/hasteShare
		if len(tries) == 0 {
			continue
		}
		finding, kind := rule.Finding{Object: run.ObjectOf(c.Object)}, run.Kind(tries[0].Object)
		// The back-off is the reconcile's, and timing decides which of the refused kinds show its lack.
		finding = finding.Stating(policy.Signature{Target: policy.OnSample, Detail: "no back-off"})
		if hasty := hastyRuns(run, retriesAmong(tries), haste); len(hasty) > 0 {
			first := hasty[0]
			finding.Message = fmt.Sprintf("a quota refuses a %s of %s, and %s does not back off: %d tries in %.1f s with no input%s",
				kind, finding.Object, run.Operator, len(first), span(first).Seconds(), wakesItself(run, c, first))
			findings = append(findings, finding.With(run, slices.Concat(hasty...)))
		} else if interval := fixedInterval(retriesAmong(tries), haste); interval > 0 {
			finding.Warning, finding.Message = true, fmt.Sprintf("a quota refuses a %s of %s, and %s tries again every %s, with no back-off",
				kind, finding.Object, run.Operator, interval.Round(haste/2))
			findings = append(findings, finding.With(run, tries))
		}
	}
	return findings
}

func span(writes []*history.Write) time.Duration { return writes[len(writes)-1].At - writes[0].At }

// hastyRuns returns each run of quick tries that no back-off explains, and in which the harness did nothing.
func hastyRuns(run *rule.Run, retries []retry, haste time.Duration) (hasty [][]*history.Write) {
	var open []*history.Write
	end := func() {
		if len(open) > 0 && span(open) >= hastyShares*haste {
			hasty = append(hasty, open)
		}
		open = nil
	}
	for _, r := range retries {
		if !r.early || r.pause >= haste || len(open) > 0 && run.IntervalOf(r.Seq) != run.IntervalOf(open[0].Seq) {
			end()
		}
		open = append(open, r.Write)
	}
	end()
	return hasty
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

// fixedInterval returns the pause that several tries in a row have kept to within a tenth, or 0.
func fixedInterval(retries []retry, haste time.Duration) time.Duration {
	var last time.Duration
	steady := 0
	for _, r := range retries {
		if r.pause < haste {
			continue
		}
		if (r.pause - last).Abs() > r.pause/10 {
			steady = 0
		}
		steady, last = steady+1, r.pause
		if steady >= steadyPauses && r.early {
			return r.pause
		}
	}
	return 0
}

func refusedKinds(run *rule.Run) (kinds []string) {
	for _, c := range run.Copies {
		if tries := refusedTries(run.History, c); len(tries) > 0 && !slices.Contains(kinds, run.Kind(tries[0].Object)) {
			kinds = append(kinds, run.Kind(tries[0].Object))
		}
	}
	slices.Sort(kinds)
	return kinds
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
