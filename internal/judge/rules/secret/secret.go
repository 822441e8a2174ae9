// Package secret judges whether the operator keeps a Secret's data in Secrets.
package secret

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Family looks for the marker that the checks plant in Secrets, and for the credentials that the operator generates.
var Family = rule.Family{
	Name: "secret",
	Checks: []rule.Check{
		{ID: "secret/writes", Rule: leaksInWrites, Pass: describe("in no write but to a Secret's data"), NotExercised: nothingToLeak},
		{ID: "secret/logs", Rule: leaksInLog, Pass: describe("nowhere in its log"), NotExercised: nothingToLeak},
	},
}

func leaksInWrites(run *rule.Run) []rule.Finding {
	spread := map[int]ledger.Generated{}
	for _, credential := range run.Generated {
		for _, request := range credential.Entry.SentIn {
			spread[request] = credential.Entry
		}
	}
	found := run.NewCollector()
	for _, w := range run.Answered() {
		stored, place := w.Stored(), "a write to"
		if w.Object.IsSecret() {
			place = "the metadata of"
		}
		var what string
		switch credential, isSpread := spread[w.Seq]; {
		case w.Marker != "":
			what = "a Secret's data, " + w.Marker + ","
		case stored != nil && stored.Marker != "" && (stored.Previous == nil || stored.Previous.Marker == ""):
			what = "a Secret's data, " + stored.Marker + ","
		case isSpread:
			what = nameOf(run, credential)
		default:
			continue
		}
		found.AddChanges(w, rule.Finding{Message: fmt.Sprintf(
			"%s put %s in %s %s", run.Operator, what, place, run.ObjectOf(w.Target.Ref))})
	}
	return found.Findings()
}

func leaksInLog(run *rule.Run) (findings []rule.Finding) {
	add := func(what, detail string, line, seq int) {
		message := fmt.Sprintf("%s logged %s, first on line %d of logs/%[1]s.log, where asterisks now stand for it", run.Operator, what, line)
		finding := rule.Finding{Object: rule.Object{Kind: "Log", Name: run.Operator + ".log"}, Message: message}
		findings = append(findings, finding.At(seq).Stating(policy.Signature{Detail: detail}))
	}
	for _, leak := range run.Leaks {
		add("a Secret's data, "+leak.Entry.Marker, "the data of a Secret that it reads", leak.Entry.Line, leak.Seq)
	}
	// Every control's Secret has the same keys, and one of each tells all.
	reported := map[string]bool{}
	for _, credential := range run.Generated {
		if entry := credential.Entry; entry.LoggedOn > 0 && !reported[entry.Key] {
			reported[entry.Key] = true
			add(nameOf(run, entry), "the generated "+entry.Key, entry.LoggedOn, entry.Request)
		}
	}
	return findings
}

func nameOf(run *rule.Run, credential ledger.Generated) string {
	secret := "a Secret"
	if i := slices.IndexFunc(run.Writes, func(w *history.Write) bool { return w.Seq == credential.Request }); i >= 0 {
		secret = run.ObjectOf(run.Writes[i].Target.Ref).String()
	}
	return fmt.Sprintf("the credential that it keeps under %q in %s", credential.Key, secret)
}

// describe words a pass by what was looked for.
func describe(where string) func(*rule.Run, rule.Evidence) string {
	return func(run *rule.Run, held rule.Evidence) string {
		var sought []string
		if hasMarker(run, held.Check) && readsSecrets(run) {
			sought = append(sought, "the marker")
		}
		if len(run.Generated) > 0 {
			sought = append(sought, english.Plural(len(run.Generated), "credential", "")+" that it generated")
		}
		verb := "was"
		if len(sought) > 1 || len(run.Generated) > 1 {
			verb = "were"
		}
		return fmt.Sprintf("%s %s %s", strings.Join(sought, " and "), verb, where)
	}
}

func nothingToLeak(run *rule.Run, id string) []string {
	switch {
	case len(run.Generated) > 0:
	case !hasMarker(run, id):
		return []string{"the sample has no Secret, and " + run.Operator + " generated no password, token or private key"}
	case !readsSecrets(run):
		return []string{run.Operator + " never read a Secret"}
	}
	return nil
}

// hasMarker reports whether a check made a Secret, which it does only with the marker in it.
func hasMarker(run *rule.Run, check string) bool {
	return slices.ContainsFunc(run.CopiesOf(check), func(c *history.Copy) bool {
		return slices.ContainsFunc(c.Members, func(member *history.Object) bool { return member.IsSecret() && member.Part != "" })
	})
}

func readsSecrets(run *rule.Run) bool {
	return slices.ContainsFunc(run.Uses, func(use *history.Use) bool {
		return use.IsSecret() && use.Granted > 0 && (use.Verb == "get" || use.Verb == "list" || use.Verb == "watch")
	})
}
