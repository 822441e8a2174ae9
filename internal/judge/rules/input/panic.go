package input

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/stacktrace"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// crash is a panic, or an exit that an input may have caused.
type crash struct {
	history.Moment
	stacktrace.Trace
	did string
	// suspects are the copies whose input may have caused it.
	suspects []*history.Copy
}

// crashes has one finding for each place in the code. Of the crashes there, it takes the one that narrows the input down most.
func crashes(run *rule.Run) (findings []rule.Finding) {
	all := slices.Concat(exits(run), panics(run))
	slices.SortStableFunc(all, func(a, b crash) int { return a.doubt(run) - b.doubt(run) })
	seen := map[string]bool{}
	for _, each := range all {
		// controller-runtime logs a panic once more as the reconcile's error, with no stack or with the logger's.
		isEchoed := func(other crash) bool { return each.Message == other.Message+" [recovered]" }
		if !seen[each.Place()] && !slices.ContainsFunc(all, isEchoed) {
			seen[each.Place()], findings = true, append(findings, each.finding(run))
		}
	}
	return findings
}

// exits leaves out one before the operator watched a sample's kind, which comes from how it is run and not from an input.
func exits(run *rule.Run) (found []crash) {
	own := slices.DeleteFunc(slices.Clone(run.Processes), func(p history.Stamped[ledger.Process]) bool { return p.Entry.Operator != run.Operator })
	for i, process := range own {
		if process.Entry.Event != ledger.Exited {
			continue
		}
		var next ledger.ProcessEvent
		if at := slices.IndexFunc(own[i+1:], func(p history.Stamped[ledger.Process]) bool { return p.Entry.Event != ledger.Stopped }); at >= 0 {
			next = own[i+1+at].Entry.Event
		}
		trace := stacktrace.Parse(process.Entry.LogTail)
		if next == ledger.ExitHandled || next != ledger.ExitExpected && len(trace.Frames) > 0 && wasSentCopies(run, own[max(0, i-1)].Seq, process.Seq) {
			found = append(found, crash{process.Moment, trace, "exited (" + process.Entry.Detail + ")", stepped(run, process.Seq)})
		}
	}
	return found
}

func wasSentCopies(run *rule.Run, after, before int) bool {
	return slices.ContainsFunc(run.Views(), func(view *history.View) bool {
		isOfKind := func(c *history.Copy) bool { return c.Object.GroupResource() == view.Object.GroupResource() }
		return view.Seq > after && view.Seq < before && view.Reached > 0 && slices.ContainsFunc(run.Copies, isOfKind)
	})
}

// panics leaves out those that go with an exit, which either has its own finding or was right.
func panics(run *rule.Run) (found []crash) {
	for _, logged := range run.Panics {
		round := run.RoundOf(logged.Seq)
		endsProcess := func(p history.Stamped[ledger.Process]) bool {
			return p.Entry.Operator == run.Operator && p.Entry.Event == ledger.Exited && p.Seq > logged.Seq && round.Holds(p.Seq)
		}
		if slices.ContainsFunc(run.Processes, endsProcess) {
			continue
		}
		suspects := stepped(run, logged.Seq)
		for _, token := range logged.Entry.Tokens {
			if c := run.Copy(token); c != nil {
				suspects = []*history.Copy{c}
			}
		}
		found = append(found, crash{logged.Moment, stacktrace.Parse(logged.Entry.Text), "panicked", suspects})
	}
	return found
}

// stepped lists the checks' copies that had a step in an entry's round. The run's own controls count only if no other had one.
func stepped(run *rule.Run, seq int) (copies []*history.Copy) {
	round := run.RoundOf(seq)
	for _, c := range run.History.Copies {
		isStepped := func(step history.Stamped[ledger.Step]) bool {
			return step.Entry.Began < seq && slices.Contains(run.Object(step.Entry.Object).Related, c)
		}
		if c.Check != "" && slices.ContainsFunc(round.Steps, isStepped) {
			copies = append(copies, c)
		}
	}
	if len(copies) == 0 && len(run.Copies) > 0 && run.Copies[len(run.Copies)-1].Check == "" {
		return run.Copies[:1]
	}
	return copies
}

// doubt counts the inputs that may have caused it. Two copies that were given the same one count once.
func (c crash) doubt(run *rule.Run) int {
	inputs := map[string]bool{}
	for _, suspect := range c.suspects {
		trial, _ := run.TrialOf(suspect, c.Seq)
		inputs[suspect.Check+cmp.Or(trial.Fault, trial.Says)] = true
	}
	return cmp.Or(len(inputs), len(run.History.Copies))
}

func (c crash) finding(run *rule.Run) rule.Finding {
	finding := rule.Finding{Message: run.Operator + " " + c.did, Stack: c.Frames}.At(c.Seq)
	if c.Message != "" {
		finding.Message += ": " + c.Message
	}
	if len(c.suspects) > 0 && c.doubt(run) == 1 {
		// The last is the newest, and so has had the fewest other inputs.
		suspect := c.suspects[len(c.suspects)-1]
		finding = finding.About(suspect)
		finding.Object = run.ObjectOf(suspect.Object)
		finding.Message = fmt.Sprintf("for %s, %s", finding.Object, finding.Message)
	}
	finding.Object.Kind = cmp.Or(finding.Object.Kind, "Process")
	return finding.Stating(policy.Signature{Act: policy.Act{Kind: "Process"}, Detail: cmp.Or(c.Function(), "exit")})
}
