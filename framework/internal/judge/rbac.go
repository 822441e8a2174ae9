package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/roles"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// refusalHint joins a message to the entry that would declare the refusal.
const refusalHint = "; if that is meant to be, add to `refusals`: "

// refusedFindings has one finding for each verb and resource that RBAC refused, in a namespace or across the cluster.
func (c conduct) refusedFindings() (findings []Finding) {
	excused := map[history.Access]bool{}
	for _, w := range c.trespasses {
		excused[history.AccessOf(w.Request)] = true
	}
	for _, use := range c.Uses {
		// A new binding takes a moment to hold.
		excused[roles.Nameless(use.Access)] = excused[roles.Nameless(use.Access)] || use.Granted > 0
	}
	index := map[string]int{}
	for _, use := range c.Uses {
		entry := policy.Allow{Resource: use.Resource, Group: use.Group, Subresource: use.Subresource, Namespace: use.Namespace, Name: use.Name, Verbs: []string{use.Verb}}
		if use.Refused == 0 || excused[use.Access] || excused[roles.Nameless(use.Access)] ||
			slices.ContainsFunc(c.Policy.Refusals, func(declared policy.Allow) bool { return declared.Permits(entry) }) {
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
		finding := Finding{Check: checkRefused, Object: objectOf(c.History, use.Ref), seq: use.Refusal.Seq}.with(c.History, nil)
		if finding.Message = fmt.Sprintf("RBAC refused %s's %s of %s %s", c.Operator, use.Verb, roles.Target(use.Access), where); use.Resource != "" {
			finding.Allow = formatAllow(entry)
			finding.Message += refusalHint + finding.Allow
		}
		finding.Writes, finding.Timeline = use.Refused, []Event{{
			Verb: strings.ToUpper(use.Verb), Effect: "refused: " + use.Refusal.Entry.Message, Ledger: use.Refusal.Entry.Request,
		}}
		findings = append(findings, finding)
	}
	return findings
}

// unusedFindings only warns, as a run does not take every path that needs a grant.
func unusedFindings(h *history.History) (findings []Finding) {
	for _, grant := range h.Grants {
		if unused := roles.Unused(grant, h.Uses); len(unused) > 0 {
			shown := unused
			if more := len(unused) - changesShown; more > 0 {
				shown = append(slices.Clone(unused[:changesShown]), english.Plural(more, "other", ""))
			}
			object := Object{Kind: grant.Kind, Namespace: grant.Namespace, Name: grant.Name}
			findings = append(findings, Finding{Check: checkUnused, Warning: true, Object: object, Fields: unused, Message: fmt.Sprintf(
				"%s grants what %s never used: %s", object, h.Operator, strings.Join(shown, "; "))}.with(h, nil))
		}
	}
	return findings
}
