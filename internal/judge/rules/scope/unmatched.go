package scope

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/loops"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// judgeFormerMatch takes writes for copies that match or once did.
func (s scope) judgeFormerMatch(w *history.Write) (rule.Finding, bool) {
	var justLeft bool
	for _, c := range w.Related {
		exit, left := c.Step(ledger.Unmatch)
		if !left || !s.HasRounds() || w.Seq <= exit.Entry.Began || w.FoundCopy(c).IsMatch() || s.isForChild(w, c) {
			return rule.Finding{}, false
		}
		// No rest waits for a loop, so its last pass may outlast the round.
		endsLoop := loops.In(s.Run).IsLooping(w) && w.At-exit.At <= repetition.Horizon(s.Policy.Pace(c.Watch).Window)
		justLeft = justLeft || endsLoop || s.RoundOf(w.Seq) == s.RoundOf(exit.Seq)
	}
	// A timer, or a step on another copy, may have begun a reconcile just before the exit.
	if justLeft && (!w.AltersSubstantially() || loops.In(s.Run).HappensAnyway(w, w.Related[0])) {
		return rule.Finding{}, false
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
		Check: c.Check, RestsOnTiming: justLeft,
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
	return lists.All(w.Changes(), func(change ledger.Change) bool {
		return change.Op == ledger.Remove && (created || s.wroteBefore(w, change))
	})
}

// finalizes reports whether a write deletes what the cluster made for copies that are being deleted, such as a StatefulSet's claim.
func finalizes(w *history.Write) bool {
	return w.Deletes() && w.Part == "" && w.TargetCreator() == "" && lists.All(w.Related, func(c *history.Copy) bool {
		found := w.FoundCopy(c)
		return found != nil && found.Deleting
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
	field := pointer.Pointer(strings.TrimSuffix(string(removed.Path), "/-"))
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
