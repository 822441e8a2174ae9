package judge

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/policy"
)

// AllowHint joins a message to the entry that would permit the write.
const AllowHint = "; to permit that, add to `allow`: "

// scope decides which writes the operator had no business making.
type scope struct {
	*history.History
	// start is the entry at which the operator first ran.
	start int
}

func scopeFindings(h *history.History) []Finding {
	started, _ := h.Phase(ledger.PhaseStart)
	s, found := scope{h, started.Seq}, collector{h: h}
	for _, w := range operatorWrites(h, h.Writes) {
		if finding, broken := s.judge(w); broken {
			found.add(w, finding)
		}
	}
	return found.done()
}

func (s scope) judge(w *history.Write) (Finding, bool) {
	if w.Object.IsEvent() && w.Part == "" {
		return s.judgeEvent(w)
	}
	if s.inScopeByItself(w) {
		return Finding{}, false
	}
	for _, c := range w.Kin {
		if c.Role == ledger.Decoy && !s.hadMatched(copyAsFound(w, c)) {
			return s.decoyFinding(w, c), true
		}
	}
	if len(w.Kin) > 0 {
		return s.judgeFormerMatch(w)
	}
	return s.judgeBystander(w)
}

// judgeEvent only warns: an Event changes no object, but it shows that the filter was applied late.
func (s scope) judgeEvent(w *history.Write) (Finding, bool) {
	for _, token := range w.Mentions {
		if c := s.Copy(token); c != nil && c.Role == ledger.Decoy && !s.hadMatched(copyAsFound(w, c)) {
			return Finding{
				Check: c.Check, Warning: true, Why: c.Why,
				Message: fmt.Sprintf("%s is outside the filter, and %s posted an Event about it", objectOf(s.History, c.Object), s.Operator),
			}, true
		}
	}
	return Finding{}, false
}

// inScopeByItself reports whether the target or an owner passes a filter now. What the
// operator created does not count, or it could bring anything into scope by labelling it.
func (s scope) inScopeByItself(w *history.Write) bool {
	if w.Target.Creator != s.Operator && matches(w.Found()) {
		return true
	}
	if w.Part != "" {
		return false
	}
	return slices.ContainsFunc(s.Ancestors(w.Target, w.Lineage), func(owner *history.Object) bool {
		return owner.Part != ledger.Self && owner.Creator != s.Operator && matches(asFound(w, owner))
	})
}

func (s scope) decoyFinding(w *history.Write, c *history.Copy) Finding {
	finding := Finding{Check: c.Check, Why: c.Why}
	decoy, target := objectOf(s.History, c.Object), objectOf(s.History, w.Target.Ref)
	switch w.Part {
	case ledger.Self:
		finding.Message = fmt.Sprintf("%s is outside the filter, and %s %s it", decoy, s.Operator, did(w))
	case ledger.Companion:
		finding.Message = fmt.Sprintf("%s is outside the filter, and %s %s its companion %s", decoy, s.Operator, did(w), target)
	default:
		finding.Message = fmt.Sprintf("%s is outside the filter, and %s %s its child %s", decoy, s.Operator, did(w), target)
	}
	// An operator that keeps no state cannot tell this from tidying up after a former match.
	finding.Warning = w.Part == ledger.Lookalike && w.Deletes()
	return finding
}

// judgeFormerMatch takes writes for copies that match or once did.
func (s scope) judgeFormerMatch(w *history.Write) (Finding, bool) {
	for _, c := range w.Kin {
		if caughtUp, ok := c.Step(ledger.CaughtUp); !ok || w.Seq < caughtUp.Seq || matches(copyAsFound(w, c)) {
			return Finding{}, false
		}
	}
	if s.removesItsOwn(w) {
		return Finding{}, false
	}
	c, target := w.Kin[0], "it"
	if w.Part != ledger.Self {
		target = objectOf(s.History, w.Target.Ref).String()
	}
	finding := Finding{
		Check:   c.Check,
		Message: fmt.Sprintf("%s no longer passes the filter, and %s still %s %s", objectOf(s.History, c.Object), s.Operator, did(w), target),
	}
	if version := copyAsFound(w, c); version != nil {
		finding.Why = version.Why
	}
	return finding, true
}

func (s scope) removesItsOwn(w *history.Write) bool {
	created := w.Target.Creator == s.Operator
	switch {
	case w.Deletes():
		return created || w.Part == "" && (w.Response.Status == http.StatusNotFound || w.Target.Name == "")
	case w.Created():
		return false
	case w.Stored() == nil:
		// A conflict shows that it was still working from an older version.
		return w.OnlyRemoves || w.Response.Status == http.StatusConflict && w.Verb != "create"
	}
	return !slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool {
		return change.Op != ledger.Remove || !created && !s.wroteBefore(w, change)
	})
}

func (s scope) wroteBefore(w *history.Write, removed ledger.Change) bool {
	field := removed.Path
	if list, isItem := strings.CutSuffix(string(field), "/-"); isItem {
		field = field[:len(list)]
	}
	for _, earlier := range operatorWrites(s.History, w.Target.Writes) {
		for _, change := range earlier.Changes() {
			if earlier.Seq < w.Seq && change.Op != ledger.Remove && (field.Within(change.Path) || change.Path.Within(field)) {
				return true
			}
		}
	}
	return false
}

// judgeBystander takes writes that lead back to no copy.
func (s scope) judgeBystander(w *history.Write) (Finding, bool) {
	needed := allowEntry(w)
	if w.Part == ledger.Installed || s.hadMatched(w.Found()) && w.Target.Creator != s.Operator ||
		slices.ContainsFunc(s.Policy.Allow, func(allow policy.Allow) bool { return allow.Permits(needed) }) {
		return Finding{}, false
	}
	target := objectOf(s.History, w.Target.Ref)
	finding := Finding{Check: checkBystanders, Allow: formatAllow(needed)}

	for _, owner := range s.Ancestors(w.Target, w.Lineage) {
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
	finding.Message += AllowHint + finding.Allow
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

// hadMatched reports whether the object passed a filter at any time from the operator's start up to this version.
func (s scope) hadMatched(version *history.Version) bool {
	for ; version != nil; version = version.Previous {
		if matches(version) {
			return true
		}
		if version.Seq < s.start {
			break
		}
	}
	return false
}

func matches(version *history.Version) bool { return version != nil && len(version.Matches) > 0 }

// asFound returns an object as it was when a write, to it or to another, was made.
func asFound(w *history.Write, object *history.Object) *history.Version {
	if object == w.Target {
		return w.Found()
	}
	if version := object.Before(w.Answered.Seq); version != nil || len(object.Versions) == 0 {
		return version
	}
	return object.Versions[0]
}

// copyAsFound is asFound for a copy, which may have taken over its name from an earlier one.
func copyAsFound(w *history.Write, c *history.Copy) *history.Version {
	if version := asFound(w, c.Self); version != nil && version.Seq > c.Seq {
		return version
	}
	return nil
}

func did(w *history.Write) string {
	past, attempt := "wrote to", "write to"
	if w.Deletes() {
		past, attempt = "deleted", "delete"
	} else if w.Created() || w.Verb == "create" && w.Subresource == "" {
		past, attempt = "created", "create"
	}
	if w.Response.OK() {
		return past
	}
	return "tried to " + attempt
}

// allowEntry is the narrowest `allow` entry that covers a write. An apply is a patch to RBAC, so either word does.
func allowEntry(w *history.Write) policy.Allow {
	ref, verbs := w.Target.Ref, []string{w.Verb}
	if w.Verb == "apply" {
		verbs = []string{"patch", "apply"}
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
	return text + ", verbs: [" + cmp.Or(allow.Verbs...) + "]}"
}
