package judge

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// byStanding divides each finding into what counts, what the baseline has and what is waived. The last two are warnings from here on.
func byStanding(run *rule.Run, findings []rule.Finding) (divided []rule.Finding) {
	for _, finding := range findings {
		standings := map[policy.Signature]rule.Standing{}
		present := map[rule.Standing]bool{}
		for _, s := range finding.Signatures() {
			standings[s] = run.StandingOf(finding, s)
			present[standings[s]] = true
		}
		for _, standing := range []rule.Standing{"", rule.Known, rule.Waived} {
			if present[standing] {
				part := finding.Narrowed(run, func(s policy.Signature) bool { return standings[s] == standing })
				part.Standing, part.Warning = standing, standing != "" || !run.WouldFail(part, part.Signatures()[0])
				divided = append(divided, part)
			}
		}
	}
	return divided
}

// hasLooked reports whether a check that the name selects got as far as a verdict on the operator.
func hasLooked(run *rule.Run, results []Result, name string) bool {
	return slices.ContainsFunc(results, func(result Result) bool {
		return policy.Selects(name, result.ID) && result.WasJudged() && len(result.NotExercised) == 0 && run.WasSelected(result.ID)
	})
}

// waiversOf lists the entries that cover some part of a finding.
func waiversOf(run *rule.Run, finding rule.Finding) (places []int) {
	signatures := finding.Signatures()
	for i, waiver := range run.Policy.Waivers {
		if slices.ContainsFunc(signatures, func(s policy.Signature) bool { return run.Waives(waiver, finding, s) }) {
			places = append(places, i)
		}
	}
	return places
}

func unusedWaivers(run *rule.Run, results []Result) (unused []string) {
	used := map[int]bool{}
	for _, result := range results {
		for _, finding := range result.Waived {
			for _, i := range waiversOf(run, finding) {
				used[i] = true
			}
		}
	}
	for i, waiver := range run.Policy.Waivers {
		if !used[i] && hasLooked(run, results, waiver.Check) {
			unused = append(unused, rule.FormatWaiver(waiver))
		}
	}
	return unused
}
