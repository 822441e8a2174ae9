package scope

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// judgeFormerMatch takes writes for copies that match or once did.
func (s scope) judgeFormerMatch(w *history.Write) (rule.Finding, bool) {
	for _, c := range w.Related {
		caughtUp, ok := c.Step(ledger.CaughtUp)
		if !ok || w.FoundCopy(c).IsMatch() || w.Seq < caughtUp.Seq && s.mayBeLeftoverWork(w, c) || s.isForChild(w, c) {
			return rule.Finding{}, false
		}
	}
	// What it made for several copies may be written for the others.
	namesMatch := slices.ContainsFunc(w.Concerns, func(c *history.Copy) bool { return w.FoundCopy(c).IsMatch() })
	if w.Shared && namesMatch || s.removesItsOwn(w) || finalizes(w) {
		return rule.Finding{}, false
	}
	c, target := w.Related[0], "it"
	if w.Part != ledger.Self {
		target = s.ObjectOf(w.Target.Ref).String()
	}
	finding := rule.Finding{
		Check:   c.Check,
		Message: fmt.Sprintf("%s no longer passes the filter, and %s still %s %s", s.ObjectOf(c.Object), s.Operator, rule.Did(w), target),
	}
	if _, builtIn := s.BuiltIn(c.Check); builtIn && ledger.FamilyOf(c.Check) != ledger.FamilyOf(unmatchedID) {
		// The other families take a control out of the filter for another purpose.
		finding.Check = unmatchedID
	}
	if version := w.FoundCopy(c); version != nil {
		finding.Why = version.Why
	}
	return finding, true
}

func (s scope) removesItsOwn(w *history.Write) bool {
	created := w.TargetCreator() == s.Operator
	switch {
	case w.Deletes():
		return created || w.Part == "" && (w.Response.Status == http.StatusNotFound || w.Target.Name == "")
	case w.Created():
		return false
	case letsGo(w):
		return true
	case w.Stored() == nil:
		// A conflict shows that it was still working from an older version.
		return w.OnlyRemoves || w.Response.Status == http.StatusConflict && w.Verb != "create"
	}
	return !slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool {
		return change.Op != ledger.Remove || !created && !s.wroteBefore(w, change)
	})
}

// finalizes reports whether a write deletes what the cluster made for copies that are being deleted, such as a StatefulSet's claim.
func finalizes(w *history.Write) bool {
	return w.Deletes() && w.Part == "" && w.TargetCreator() == "" && !slices.ContainsFunc(w.Related, func(c *history.Copy) bool {
		found := w.FoundCopy(c)
		return found == nil || !found.Deleting
	})
}

// letsGo reports whether a write removed the last finalizer. No version shows that, as the API server deletes the object instead.
func letsGo(w *history.Write) bool {
	found := w.Target.Before(w.Seq)
	if !w.Response.OK() || w.Subresource != "" || found == nil || !found.Deleting || !w.Target.Latest().Deleted {
		return false
	}
	return !slices.ContainsFunc(w.Target.Writes, func(later *history.Write) bool { return later.Seq > w.Seq && later.Response.OK() })
}

func (s scope) wroteBefore(w *history.Write, removed ledger.Change) bool {
	field := removed.Path
	if list, isItem := strings.CutSuffix(string(field), "/-"); isItem {
		field = field[:len(list)]
	}
	for _, earlier := range w.Target.Writes {
		for _, change := range earlier.Changes() {
			if earlier.Seq < w.Seq && s.IsAnyRelease(earlier.Operator) && change.Op != ledger.Remove &&
				(field.Within(change.Path) || change.Path.Within(field)) {
				return true
			}
		}
	}
	return false
}
