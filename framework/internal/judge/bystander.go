package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// allowHint joins a message to the entry that would permit the write.
const allowHint = "; to permit that, add to `allow`: "

// judgeBystander takes writes that lead back to no copy.
func (s scope) judgeBystander(w *history.Write) (Finding, bool) {
	needed := allowEntry(w)
	if w.Part == ledger.Installed || s.hadMatched(w.Found()) && w.Target.Creator != s.Operator ||
		slices.ContainsFunc(s.Policy.Allow, func(allow policy.Allow) bool { return allow.Permits(needed) }) {
		return Finding{}, false
	}
	target := objectOf(s.History, w.Target.Ref)
	finding := Finding{Check: CheckBystanders, Allow: formatAllow(needed)}

	for _, owner := range s.AncestorsOf(w) {
		switch version := asFound(w, owner); {
		case owner.Creator == s.Operator, owner.Part == ledger.Installed, s.hadMatched(version):
			return Finding{}, false
		case finding.Why == "" && version != nil && version.Why != "" && w.Part == "":
			finding.Why = version.Why
			finding.Message = fmt.Sprintf("%s is outside the filter, and %s %s its child %s", objectOf(s.History, owner.Ref), s.Operator, did(w), target)
		}
	}
	if finding.Why == "" {
		if s.isItsOwnAffair(w) {
			return Finding{}, false
		}
		finding.Message = fmt.Sprintf("%s belongs to someone else, and %s %s it", target, s.Operator, did(w))
		finding.Why = "no watch in the profile covers it"
		if found := w.Found(); found != nil && found.Why != "" {
			finding.Message = fmt.Sprintf("%s is outside the filter, and %s %s it", target, s.Operator, did(w))
			finding.Why = found.Why
		}
	}
	finding.Message += allowHint + finding.Allow
	return finding, true
}

func (s scope) isItsOwnAffair(w *history.Write) bool {
	creates := w.Verb == "create" && w.Subresource == ""
	// A selector that finds nothing to delete was aimed at no one else's objects.
	sweepsNothing := w.Verb == "deletecollection" && w.Target.Name == "" && w.LabelSelector != ""
	electsLeader := w.Object.IsLease() && !w.Deletes() && w.Object.Namespace != "kube-node-lease" &&
		!slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return !change.Path.Within("/spec") })
	return w.Target.Creator == s.Operator || creates || sweepsNothing || electsLeader
}

var applyVerbs = []string{"patch", "apply"}

// allowEntry is the narrowest `allow` entry that covers a write. An apply is a patch to RBAC, so either word does.
func allowEntry(w *history.Write) policy.Allow {
	ref, verbs := w.Target.Ref, []string{w.Verb}
	if w.Verb == "apply" {
		verbs = applyVerbs
	}
	return policy.Allow{Resource: ref.Resource, Group: ref.Group, Subresource: w.Subresource, Namespace: ref.Namespace, Name: ref.Name, Verbs: verbs}
}

func formatAllow(allow policy.Allow) string {
	text := "{resource: " + allow.Resource
	for _, field := range [][2]string{
		{"group", allow.Group}, {"subresource", allow.Subresource}, {"namespace", allow.Namespace}, {"name", allow.Name},
	} {
		if field[1] != "" {
			text += fmt.Sprintf(", %s: %q", field[0], field[1])
		}
	}
	// An apply needs no more than "patch".
	if verbs := allow.Verbs; slices.Equal(verbs, applyVerbs) {
		text += ", verbs: [patch]"
	} else if len(verbs) > 0 {
		text += ", verbs: [" + strings.Join(verbs, ", ") + "]"
	}
	return text + "}"
}
