// Package deep judges whether the operator reaches the same end state, whatever the way there.
package deep

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/trials"
)

// Family reports each fault under the check that injected it.
var Family = rule.Family{
	Name: "deep",
	Checks: []rule.Check{
		{ID: "deep/fields", Rule: trials.Differences("deep/fields", "does not give the object the children that it should have"), Pass: describeFields},
		check("deep/kill"), check("deep/refusals"), check("deep/lost-reply"), check("deep/slow-replies"), check("deep/expired-watch"),
		check("deep/late-events"), check("deep/old-view"), check("deep/stripped-marks"), check("deep/late-companion"), check("deep/failing-pods"),
		{ID: "deep/admission", Pass: rule.Says("it came to rest although admission had changed its images and requests"), NotExercised: noFaultMet},
		{
			ID: "deep/lost-lease", Rule: trials.Differences("deep/lost-lease", "goes on"),
			Pass: rule.Says("it wrote nothing once another replica held its Lease"),
		},
	},
}

func check(id string) rule.Check {
	return rule.Check{ID: id, Rule: trials.Differences(id, "does not reach its end state"), Pass: describeFaults, NotExercised: noFaultMet}
}

func describeFaults(run *rule.Run, held rule.Evidence) string {
	return fmt.Sprintf("the same end state after each of %s, from seed %d", english.Plural(trials.Count(run, held.Check), "fault", ""), run.Seed)
}

func describeFields(run *rule.Run, held rule.Evidence) string {
	fields := map[string]bool{}
	for _, trial := range trials.Of(run, held.Check) {
		fields[trial.Entry.Fault] = true
	}
	return "an edited object had the children of a new one, for each of " + english.Plural(len(fields), "field", "")
}

func noFaultMet(run *rule.Run, id string) []string {
	if trials.Count(run, id) == 0 {
		return []string{run.Operator + " made no write that could meet the fault"}
	}
	return nil
}
