// Package rbac judges whether the operator's requests and its roles fit each other.
package rbac

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/roles"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const refusedID, unusedID = "rbac/refused", "rbac/unused"

// Family compares the operator's requests with its roles.
var Family = rule.Family{
	Name: "rbac",
	Checks: []rule.Check{
		{
			ID:           refusedID,
			Rule:         refusals,
			Pass:         rule.Says("RBAC refused nothing that the profile does not expect"),
			NotExercised: nothingToRefuse,
			Exceptions:   func(p policy.Policy) []rule.Exception { return rule.ExceptionsUnder(rule.KeyRefusals, p.Refusals) },
		},
		{ID: unusedID, Rule: unusedGrants, Pass: describeGrants, NotExercised: nothingGranted},
	},
}

// refusals has one finding for each verb and resource that RBAC refused, in a namespace or across the cluster.
func refusals(run *rule.Run) (findings []rule.Finding) {
	excused := map[history.Access]bool{}
	for _, use := range run.Uses {
		// A new binding takes a moment to hold.
		excused[roles.Nameless(use.Access)] = excused[roles.Nameless(use.Access)] || use.Granted > 0
	}
	index := map[string]int{}
	for _, use := range run.Uses {
		entry := policy.Allow{
			Resource: use.Resource, Group: use.Group, Subresource: use.Subresource, Namespace: use.Namespace, Name: use.Name,
			Verbs: []string{use.Verb},
		}
		if use.Refused == 0 || excused[roles.Nameless(use.Access)] || rule.Permits(run.Policy.Refusals, entry) {
			continue
		}
		where := "in namespace " + use.Namespace
		if use.Namespace == "" {
			where = "across the cluster"
		}
		key := fmt.Sprint(use.Verb, roles.Target(use.Access), use.Namespace == "")
		if i, known := index[key]; known {
			findings[i].Writes += use.Refused
			continue
		}
		entry.Namespace, entry.Name, index[key] = "", "", len(findings)
		writes := slices.DeleteFunc(run.OwnWrites(slices.Concat(run.Writes, run.Sessions)), func(w *history.Write) bool {
			return !w.Response.Ungranted || w.Object.GroupResource() != use.GroupResource() || history.AccessOf(w.Request).Verb != use.Verb
		})
		finding := rule.Finding{Object: run.ObjectOf(use.Ref)}.With(run, writes).About(nil).At(use.Refusal.Seq).Stating(policy.Signature{
			Act: policy.Act{Verb: use.Verb, Kind: use.GroupResource().String(), Subresource: use.Subresource}, Field: policy.WholeObject,
		})
		finding.Message = fmt.Sprintf("RBAC refused %s's %s of %s %s", run.Operator, use.Verb, roles.Target(use.Access), where)
		if use.Resource != "" {
			finding = finding.Offering(rule.KeyRefusals, entry)
		}
		finding.Writes, finding.Timeline = use.Refused, []rule.Event{{
			Verb: strings.ToUpper(use.Verb), Effect: "refused: " + use.Refusal.Entry.Message, Ledger: use.Refusal.Entry.Request,
		}}
		findings = append(findings, finding)
	}
	return findings
}

// unusedGrants only warns, as a run does not take every path that needs a grant.
func unusedGrants(run *rule.Run) (findings []rule.Finding) {
	if untriedKind(run) != "" {
		return nil
	}
	for _, grant := range grantsTried(run) {
		if unused := roles.Unused(grant, run.Uses); len(unused) > 0 {
			shown := unused
			if more := len(unused) - rule.ItemsNamed; more > 0 {
				shown = append(slices.Clone(unused[:rule.ItemsNamed]), english.Plural(more, "other", ""))
			}
			object := rule.Object{Kind: grant.Kind, Namespace: grant.Namespace, Name: grant.Name}
			findings = append(findings, rule.Finding{Warning: true, Object: object, Fields: unused, Message: fmt.Sprintf(
				"%s grants what %s never used: %s", object, run.Operator, strings.Join(shown, "; "))}.At(0))
		}
	}
	return findings
}

// untriedKind names a custom kind that the operator watches and whose fields were not tried. Any grant may be for one of those.
// A profile that fails on unused grants has said that its samples need them all.
func untriedKind(run *rule.Run) string {
	if slices.ContainsFunc(run.Policy.FailOn, func(name string) bool { return policy.Selects(name, unusedID) }) {
		return ""
	}
	tried := lists.Map(run.CopiesOf("deep/fields"), func(c *history.Copy) schema.GroupResource { return c.Object.GroupResource() })
	for _, use := range run.Uses {
		isCustom := strings.Contains(use.Group, ".") && !strings.HasSuffix(use.Group, ".k8s.io")
		if use.Verb == "watch" && isCustom && !slices.Contains(tried, use.GroupResource()) {
			return use.GroupResource().String()
		}
	}
	return ""
}

// grantsTried leaves out what is granted for leader election, if the operator ran without it. Otherwise that comes last, as it matters least.
func grantsTried(run *rule.Run) []ledger.Grant {
	if !roles.ElectsLeader(run.Uses) {
		return roles.WithoutElection(run.Grants)
	}
	others := slices.DeleteFunc(slices.Clone(run.Grants), roles.IsForElection)
	return append(others, lists.Where(run.Grants, roles.IsForElection)...)
}

func describeGrants(run *rule.Run, _ rule.Evidence) string {
	text := "it used all that " + english.Plural(len(grantsTried(run)), "role grants", "roles grant")
	if !roles.ElectsLeader(run.Uses) && slices.ContainsFunc(run.Grants, roles.GrantsLeases) {
		text += ", leader election aside, which was off"
	}
	return text
}

func nothingGranted(run *rule.Run, _ string) []string {
	if len(grantsTried(run)) == 0 {
		return []string{"no role is bound to " + run.Operator + " by name, other than for leader election"}
	}
	isNotAllUsed := func(grant ledger.Grant) bool { return len(roles.Unused(grant, run.Uses)) > 0 }
	if kind := untriedKind(run); kind != "" && slices.ContainsFunc(grantsTried(run), isNotAllUsed) {
		return []string{"the grants that it did not use may be for fields of " + kind + " that were not tried; least-rbac.yaml has those that it did"}
	}
	return nil
}

func nothingToRefuse(run *rule.Run, _ string) []string {
	if len(run.Grants) == 0 {
		return []string{run.Operator + " runs as cluster-admin; name its roles with `operator.rbac`"}
	}
	return nil
}
