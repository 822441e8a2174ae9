// Package secret judges whether the operator keeps a Secret's data in Secrets.
package secret

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Family looks for the marker that the checks plant in Secrets.
var Family = rule.Family{
	Name: "secret",
	Checks: []rule.Check{
		{ID: "secret/writes", Rule: leaksInWrites, Pass: rule.Says("the marker was in no write but to a Secret's data")},
		{ID: "secret/logs", Rule: leaksInLog, Pass: rule.Says("the marker was nowhere in its log")},
	},
}

func leaksInWrites(run *rule.Run) []rule.Finding {
	found := run.NewCollector()
	for _, w := range run.OwnWrites(run.Writes) {
		target, stored := run.ObjectOf(w.Target.Ref), w.Stored()
		finding := rule.Finding{Fields: rule.FieldsOf([]*history.Write{w})}
		switch {
		case w.Marker != "":
			finding.Message = fmt.Sprintf("%s put a Secret's data, %s, in a write to %s", run.Operator, w.Marker, target)
		case stored != nil && stored.Marker != "" && (stored.Previous == nil || stored.Previous.Marker == ""):
			finding.Message = fmt.Sprintf("%s put a Secret's data, %s, in the metadata of %s", run.Operator, stored.Marker, target)
		default:
			continue
		}
		found.Add(w, finding)
	}
	return found.Findings()
}

func leaksInLog(run *rule.Run) (findings []rule.Finding) {
	for _, leak := range run.Leaks {
		message := fmt.Sprintf("%s logged a Secret's data, %s, first on line %d of logs/%[1]s.log, where asterisks now stand for it",
			run.Operator, leak.Entry.Marker, leak.Entry.Line)
		finding := rule.Finding{Object: rule.Object{Kind: "Log", Name: run.Operator + ".log"}, Message: message}
		findings = append(findings, finding.At(leak.Seq))
	}
	return findings
}
