package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/quiet"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Verdict is the outcome of a run or of a check.
type Verdict string

// A run is never Warn or Skip.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Error        Verdict = "error"
	Warn         Verdict = "warn"
	Skip         Verdict = "skip"
)

// Judgement is the verdict on a whole ledger.
type Judgement struct {
	Verdict Verdict `json:"verdict"`
	// Reason says why the run as a whole is inconclusive or an error.
	Reason string `json:"reason,omitempty"`
	// ReasonIs says which of the two, since a finding outranks both in Verdict.
	ReasonIs Verdict `json:"-"`
	// Refused words each kind of write that the API server kept refusing.
	Refused []string `json:"refused,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Chores are the steps that set the run up and tear it down.
	Chores []Result `json:"chores"`
	Checks []Result `json:"checks"`
	// Causes groups the checks' findings and warnings, the worst first.
	Causes []Cause `json:"causes"`
	// Gone are the baseline's causes that this run looked for and did not find.
	Gone []policy.KnownCause `json:"-"`
	// Writes counts those that the API server accepted, so that a later run can tell which kinds are gone.
	Writes []policy.WriteCount `json:"writes"`
	// GoneWrites are the kinds of write that the baseline has, and this run has not.
	GoneWrites []policy.WriteCount `json:"-"`
	// UnusedWaivers words each entry that matched nothing, although its check ran.
	UnusedWaivers []string `json:"unusedWaivers,omitempty"`
	// Unjudged is what other rules find in the writes that fail scope. A baseline needs it.
	Unjudged []policy.Signature `json:"unjudged,omitempty"`
	// WritesPerChange is the most that one object got for one change, loops aside.
	WritesPerChange int `json:"writesPerChange"`
}

// Judge gives the verdict on a ledger, finished or not.
func Judge(h *history.History) Judgement {
	run, said := rule.NewRun(h, families), h.RemarksOn("")
	doubt := cmp.Or(evidence.Broken(h), said.First(ledger.Missing), evidence.Unexplained(h))
	failure := said.First(ledger.Error)
	if _, finished := h.Phase(ledger.PhaseJudge); !finished && failure == "" {
		failure = unfinished
	}

	judgement := Judgement{
		Refused: evidence.Refusals(h), Notes: slices.Concat(said[ledger.Note], rivalBalancer(h), marksLeft(run)),
		Chores: judgeSteps(h, said.First(ledger.Error)), Checks: []Result{}, WritesPerChange: quiet.MostPerChange(run),
	}
	findings, following := withoutWhatFollows(run, findingsOf(run))
	softenUnconfirmed(run, findings)
	findings, skipped := setAsideUnjudged(run, findings)
	judgement.Unjudged, judgement.Writes = following, countWrites(run)
	for _, check := range slices.Concat(h.Checks, undeclared(run, findings)) {
		judgement.Checks = append(judgement.Checks, skipped.apply(judgeCheck(run, check, findings, doubt, failure)))
	}
	judgement.Causes = causesOf(run, judgement.Checks)
	judgement.UnusedWaivers = unusedWaivers(run, judgement.Checks)
	if h.Policy.Baseline != nil {
		judgement.Gone, judgement.GoneWrites = goneCauses(run, judgement), goneWrites(h, judgement.Writes)
	}

	first := func(verdict Verdict) string {
		result, _ := lists.Find(judgement.Checks, func(r Result) bool { return r.Verdict == verdict })
		return cmp.Or(result.Summary, result.ID)
	}
	failure, doubt = cmp.Or(failure, first(Error), afterwards(h)), cmp.Or(doubt, deadWatches(h), first(Inconclusive))
	switch {
	case failure != "":
		judgement.ReasonIs, judgement.Reason = Error, failure
	case doubt != "":
		judgement.ReasonIs, judgement.Reason = Inconclusive, doubt
	case !slices.ContainsFunc(judgement.Checks, Result.WasJudged):
		judgement.ReasonIs, judgement.Reason = Inconclusive, whyNoneWasJudged(judgement.Checks)
	}
	judgement.Verdict = cmp.Or(judgement.ReasonIs, Pass)
	if first(Fail) != "" {
		judgement.Verdict = Fail
	}
	return judgement
}

// WasJudged reports whether the check got as far as a verdict on the operator.
func (r Result) WasJudged() bool { return r.Verdict == Pass || r.Verdict == Warn || r.Verdict == Fail }

func whyNoneWasJudged(results []Result) string {
	if idle, found := lists.Find(results, func(r Result) bool { return len(r.NotExercised) > 0 }); found {
		return "no check was exercised: for " + idle.ID + ", " + idle.NotExercised[0]
	}
	return "every check was skipped"
}

// deadWatches says which watches the checks left out. Their verdicts stand for the others, but the run cannot pass.
func deadWatches(h *history.History) string {
	return strings.Join(h.RemarksOn(ledger.OperatorDeployed)[ledger.Missing], "\n")
}

// rivalBalancer warns that findings may come from the simulated node doing the operator's job.
func rivalBalancer(h *history.History) []string {
	isAddress := func(change ledger.Change) bool { return change.Path.Within("/status/loadBalancer") }
	byNode := func(v *history.Version) bool { return slices.Contains(v.Managers, "kubelet") }
	for _, w := range h.Writes {
		if h.Cluster.SimulatedNode && w.Object.Is("services") && slices.ContainsFunc(w.Changes(), isAddress) && slices.ContainsFunc(w.Target.Versions, byNode) {
			return []string{"both " + w.Operator + " and the simulated node gave addresses to Services; " +
				"to leave that to the operator, set `cluster: {controllers: [-load-balancer]}`"}
		}
	}
	return nil
}
