package rounds

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// expectation is something that a round's steps call for, and without which silence is no rest.
type expectation struct {
	// stage lacks its evidence if this does not come. With none, every check does.
	stage   *Stage
	missing func(*history.History) string
	// until is set where the operator may rightly never do it, and ends the wait for that.
	until time.Duration
	// isAnswer says that it shows the operator to have got to the round's steps.
	isAnswer bool
	// control is set where that has a working state to reach.
	control *fixture.Object
	// text is what was missing when the wait ran out.
	text string
}

func (w *rest) expectations(h *history.History, probes []*probe) (all []expectation) {
	if w.phase < starting {
		return nil
	}
	for _, p := range probes {
		all = append(all, expectation{isAnswer: true, until: p.until, missing: p.missing})
	}
	open := h.OpenRound()
	for _, s := range w.stages {
		var others []*fixture.Object
		for _, object := range s.Objects {
			known := h.Object(object.Ref)
			isTouched := open.Starts || len(known.Steps) > 0 && open.Holds(known.Steps[len(known.Steps)-1].Seq)
			switch {
			case !isTouched || !w.hasItsName(object) || s.Watch.missing != "":
			case object.Copy == nil || object.Excluded || isDeleted(h.Copy(object.Token)):
				others = append(others, object)
			default:
				all = append(all, w.ofControl(h, s, object)...)
			}
		}
		if len(others) > 0 {
			all = append(all, expectation{stage: s, missing: func(h *history.History) string { return s.reach(h, others) }})
		}
	}
	return all
}

func isDeleted(c *history.Copy) bool {
	_, deleted := c.Step(ledger.Delete)
	return deleted
}

// reach checks that the operator was sent objects that it is not to work on, as far as it watches their kind.
func (s *Stage) reach(h *history.History, objects []*fixture.Object) string {
	watched := evidence.Watched(h, h.Operator)
	for _, object := range objects {
		known, isOfWatch := h.Object(object.Ref), object.GroupResource() == s.Watch.Resource.GroupResource()
		if !isOfWatch && !slices.Contains(watched, object.GroupResource()) {
			continue
		}
		filtered, missing := evidence.Reached(h, known)
		if missing != "" {
			return missing
		}
		if _, counted := s.filtered[object]; !counted && isOfWatch && (known.Copy == nil || object.Copy != nil && object.Excluded) {
			s.filtered[object] = filtered
		}
	}
	return ""
}

func (w *rest) ofControl(h *history.History, s *Stage, control *fixture.Object) []expectation {
	c, open, watch := h.Copy(control.Token), h.OpenRound(), s.Watch
	all := []expectation{{stage: s, missing: func(h *history.History) string { return evidence.Sees(h, c.Self) }}}
	if watch.Spec.Passive {
		return all
	}
	isNew := open.Holds(c.Seq)
	done := expectation{stage: s, control: control, missing: func(h *history.History) string { return w.unfinished(h, watch, c, isNew) }}
	switch {
	case control.Role == ledger.Control && !control.Excused && !control.Marked:
		done.isAnswer = isNew && watch.answersCreations
	case isNew || open.Starts:
		// It has an excuse, so it gets only the time that the first control took.
		done.until = w.began + withMargin(watch.creationTook)
	default:
		done.until = w.began + withMargin(watch.editTook)
	}
	all = append(all, done)

	step := c.LastInputBefore(h.Last.Seq + 1)
	isEdited := open.Holds(step.Seq) && step.Entry.Field != "" && watch.answersEdits && done.until == 0
	// It may decline an unusual object, but seldom without any write.
	isUnusual := isNew && control.Role == ledger.VariedControl && watch.answersCreations
	if isEdited || isUnusual || slices.Contains(s.next.answers, control) {
		all = append(all, expectation{stage: s, isAnswer: true, until: w.began + watch.answerTimeout(w.limits), missing: func(h *history.History) string {
			return evidence.Unanswered(h, c, open.Began.Seq)
		}})
	}
	return all
}

// unfinished says what the operator has still to do for a control. A loop or a refusal for size is a finding, and no more will follow it.
func (w *rest) unfinished(h *history.History, watch *Watch, c *history.Copy, isNew bool) string {
	if w.activity.looping[c] || slices.ContainsFunc(c.Writes, func(write *history.Write) bool { return write.Response.TooLarge }) {
		return ""
	}
	if !isNew || !watch.answersCreations {
		return evidence.Working(h, c)
	}
	if evidence.Reaction(h, c, c.Seq) == nil {
		return evidence.Ignored(h, c)
	}
	for _, resource := range watch.usualChildren {
		if !slices.ContainsFunc(c.Writes, func(write *history.Write) bool { return write.Object.GroupResource() == resource }) {
			return cmp.Or(evidence.Working(h, c), fmt.Sprintf("%s has made no %s for %s, as it did for the first controls", h.Operator, resource, c.Object.Path()))
		}
	}
	return evidence.Working(h, c)
}

func (w *rest) unmet(h *history.History) (unmet []expectation) {
	for _, each := range w.expected {
		if each.text = each.missing(h); each.text != "" && each.until == 0 {
			unmet = append(unmet, each)
		}
	}
	return unmet
}

// blame ends the scenarios whose evidence has not come. The others go on.
func (e *Engine) blame(unmet []expectation) {
	var lacking []*Stage
	for _, each := range unmet {
		switch s := each.stage; {
		case s == nil || s.ended:
			e.giveUp(each.text)
		case s.missing == "":
			s.missing, lacking = each.text+s.inItsOwnWords(each.control), append(lacking, s)
		}
	}
	e.stop(lacking)
}

// statusShown is how many bytes of a status a message holds.
const statusShown = 1500

const readyAdvice = "if that is its working state, add this line to its watch. If not, name the state that is, or give `{unreachable: REASON}`:"

// inItsOwnWords continues a message on a control that is not in its working state. control may be nil.
func (s *Stage) inItsOwnWords(control *fixture.Object) string {
	if control == nil {
		return ""
	}
	var text strings.Builder
	if stored := s.Factory.Observer.Stored(control.Ref); stored != nil && stored.Object["status"] != nil {
		status, _ := json.Marshal(stored.Object["status"]) // It came from JSON.
		fmt.Fprintf(&text, "\nits status: %.*s", statusShown, s.Factory.Secrets.MaskText(string(status)))
		if why := node.DialedIn(s.Host.Logs.Open(s.Operator()).Unmasked()); why != "" && s.Access.SimulatedNode {
			fmt.Fprintf(&text, "\n%s. To judge its work up to there, add this line to its watch:\n  ready: {unreachable: it calls its pods}", why)
		} else if line := s.Watch.Spec.ReadyLine(stored); line != "" {
			fmt.Fprintf(&text, "\n%s\n  %s", readyAdvice, line)
		}
	}
	return text.String() + s.LogTail(s.Operator())
}

// LogTail continues a message with the end of a program's log, if it has one.
func (s *Stage) LogTail(program string) string {
	if tail := s.Host.Logs.Open(program).Tail(); tail != "" {
		return fmt.Sprintf("\n%s's log ends:\n%s", program, tail)
	}
	return ""
}
