package scope

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// judgeBystander takes writes that lead back to no copy.
func (s scope) judgeBystander(w *history.Write) (rule.Finding, bool) {
	needed := rule.AllowEntry(w)
	if w.Part == ledger.Installed || s.hadMatched(w.Found()) && w.TargetCreator() != s.Operator || rule.Permits(s.Policy.Allow, needed) {
		return rule.Finding{}, false
	}
	target := s.ObjectOf(w.Target.Ref)
	finding := rule.Finding{Check: bystandersID}

	for _, owner := range s.AncestorsOf(w) {
		switch version := w.FoundObject(owner); {
		case owner.Creator == s.Operator, owner.Part == ledger.Installed, s.hadMatched(version):
			return rule.Finding{}, false
		case finding.Why == "" && version != nil && version.Why != "" && w.Part == "":
			finding.Why = version.Why
			finding.Message = fmt.Sprintf("%s is outside the filter, and %s %s its child %s",
				s.ObjectOf(owner.Ref), s.Operator, rule.Did(w), target)
		}
	}
	if finding.Why == "" {
		if s.isOwnBusiness(w) {
			return rule.Finding{}, false
		}
		finding.Message = fmt.Sprintf("%s belongs to someone else, and %s %s it", target, s.Operator, rule.Did(w))
		finding.Why = "no watch in the profile covers it"
		if found := w.Found(); found != nil && found.Why != "" {
			finding.Message = fmt.Sprintf("%s is outside the filter, and %s %s it", target, s.Operator, rule.Did(w))
			finding.Why = found.Why
		}
	}
	return finding.Offering(rule.KeyAllow, needed), true
}

func (s scope) isOwnBusiness(w *history.Write) bool {
	// A selector that finds nothing to delete was aimed at no one else's objects.
	sweepsNothing := w.Verb == "deletecollection" && w.Target.Name == "" && w.LabelSelector != ""
	electsLeader := w.Object.IsLease() && !w.Deletes() && w.Object.Namespace != "kube-node-lease" &&
		!slices.ContainsFunc(w.Fields, ledger.IsMark) && w.ChangesOnly("/spec")
	return w.TargetCreator() == s.Operator || w.IsCreate() || sweepsNothing || electsLeader
}
