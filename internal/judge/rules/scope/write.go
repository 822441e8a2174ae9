package scope

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// scope judges one writer.
type scope struct {
	*rule.Run
	// Operator is the writer who is judged, which for the guard may be a neighbour.
	Operator string
	// start is the entry at which the operator first ran.
	start int
}

func scopeOf(run *rule.Run, operator string) scope {
	started, _ := run.Phase(ledger.PhaseStart)
	return scope{run, operator, started.Seq}
}

func (s scope) judge(w *history.Write) (rule.Finding, bool) {
	if w.PostsEvent() {
		return s.judgeEvent(w)
	}
	if s.inScopeByItself(w) {
		return rule.Finding{}, false
	}
	for _, c := range w.Related {
		if c.Role == ledger.Decoy && !s.hadMatched(w.FoundCopy(c)) && !s.isForChild(w, c) && !s.undoesEarlierRelease(w, c) {
			return s.decoyFinding(w, c), true
		}
	}
	if len(w.Related) > 0 {
		return s.judgeFormerMatch(w)
	}
	return s.judgeBystander(w)
}

// undoesEarlierRelease reports whether a write takes back what the earlier release, whose filter was wider, did to a decoy.
func (s scope) undoesEarlierRelease(w *history.Write, c *history.Copy) bool {
	return evidence.WroteTo(c, s.EarlierRelease) && s.removesItsOwn(w)
}

// judgeEvent only warns: an Event changes no object, but it shows that the filter was applied late.
func (s scope) judgeEvent(w *history.Write) (rule.Finding, bool) {
	for _, token := range w.Mentions {
		if c := s.Copy(token); c != nil && c.Role == ledger.Decoy && !s.hadMatched(w.FoundCopy(c)) && !s.isAboutChild(w, c) {
			return rule.Finding{
				Check: c.Check, Warning: true, Why: c.Why,
				Message: fmt.Sprintf("%s is outside the filter, and %s posted an Event about it", s.ObjectOf(c.Object), s.Operator),
			}, true
		}
	}
	return rule.Finding{}, false
}

// inScopeByItself reports whether the target or an owner passes a filter now. What the
// operator created does not count, or it could bring anything into scope by labelling it.
func (s scope) inScopeByItself(w *history.Write) bool {
	if w.TargetCreator() != s.Operator && w.Found().IsMatch() {
		return true
	}
	if w.Part != "" {
		return false
	}
	return slices.ContainsFunc(s.AncestorsOf(w), func(owner *history.Object) bool {
		return owner.Part != ledger.Self && owner.Creator != s.Operator && w.FoundObject(owner).IsMatch()
	})
}

func (s scope) decoyFinding(w *history.Write, c *history.Copy) rule.Finding {
	target := "its child " + s.ObjectOf(w.Target.Ref).String()
	switch w.Part {
	case ledger.Self:
		target = "it"
	case ledger.Companion:
		target = "its companion " + s.ObjectOf(w.Target.Ref).String()
	}
	return rule.Finding{
		Check: c.Check, Why: c.Why,
		Message: fmt.Sprintf("%s is outside the filter, and %s %s %s", s.ObjectOf(c.Object), s.Operator, rule.Did(w), target),
		// An operator that keeps no state cannot tell this from tidying up after a former match.
		Warning: w.Part == ledger.Lookalike && s.tidiesUp(w),
	}
}

// hadMatched reports whether the object passed a filter at any time from the operator's start up to this version.
func (s scope) hadMatched(version *history.Version) bool {
	return version.IsMatch() || version != nil && version.LeftFilter > s.start
}
