package judge

import (
	"fmt"
	"slices"
	"sync"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// scope decides which writes the operator had no business making.
type scope struct {
	*history.History
	// Operator is the writer who is judged, which for the guard may be a neighbour.
	Operator string
	// start is the entry at which the operator first ran.
	start int
	// usualWork is computed when it is first needed.
	usualWork func() usualWork
}

func scopeOf(h *history.History, operator string) scope {
	started, _ := h.Phase(ledger.PhaseStart)
	return scope{h, operator, started.Seq, sync.OnceValue(func() usualWork { return usualWorkOf(h, operator) })}
}

func scopeFindings(h *history.History) []Finding {
	s, found := scopeOf(h, h.Operator), collector{h: h}
	for _, w := range operatorWrites(h, h.Writes) {
		if finding, broken := s.judge(w); broken {
			finding.Rule = "scope"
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
	for _, c := range w.Related {
		if c.Role == ledger.Decoy && !s.hadMatched(copyAsFound(w, c)) {
			return s.decoyFinding(w, c), true
		}
	}
	if len(w.Related) > 0 {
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
	return slices.ContainsFunc(s.AncestorsOf(w), func(owner *history.Object) bool {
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

// hadMatched reports whether the object passed a filter at any time from the operator's start up to this version.
func (s scope) hadMatched(version *history.Version) bool {
	return matches(version) || version != nil && version.LeftFilter > s.start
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
