package rounds

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// probe is the last step of a round: an edit of a control that all scenarios share, or a new control for an operator that ignores edits.
// The answer shows that the operator has got past the other steps, also those that it is right to ignore.
type probe struct {
	watch   *Watch
	control *fixture.Object
	sent    history.Moment
	// until is set for an edit, which the operator may have come to ignore, as it would on a job that has ended.
	until time.Duration
	// resumed is for a passive watch, whose answer is to watch again.
	resumed func(*history.History) string
}

func (e *Engine) sendProbes(r round) (probes []*probe) {
	for _, watch := range e.live() {
		asks := func(s *Stage) bool { return s.Watch == watch && !s.next.unprobed }
		if r.window || watch.shared == nil || !r.probeAll && !slices.ContainsFunc(r.acted, asks) {
			continue
		}
		if p, err := e.sendProbe(watch); err != nil {
			e.env.Host.Fail(fmt.Errorf("probing %s: %w", e.env.Profile.Operator.Name, err))
		} else {
			probes = append(probes, p)
		}
	}
	return probes
}

func (e *Engine) sendProbe(watch *Watch) (p *probe, err error) {
	journal := e.env.Journal
	p = &probe{watch: watch, control: watch.shared, sent: history.Moment{Seq: journal.Seq(), At: journal.Now()}}
	switch {
	case watch.Spec.Passive:
		return p, e.endWatch(p)
	case watch.answersCreations && !watch.answersEdits:
		if watch.shared != watch.Model {
			err = e.env.Factory.DeleteUnlessProtected(e.ctx, watch.shared.Ref)
		}
		if err == nil {
			p.control, err = watch.Create(e.ctx, fixture.Order{Draft: watch.Spec.Control, Role: ledger.Control, Alone: true})
			watch.shared = p.control
		}
		return p, err
	case watch.answersCreations && !watch.HasFixedName():
		p.until = p.sent.At + watch.answerTimeout(e.limits())
	}
	return p, e.env.Factory.Edit(e.ctx, ledger.Edit, p.control)
}

// replaceUnanswered probes with new controls from now on, where an edit drew nothing.
func (e *Engine) replaceUnanswered(probes []*probe) (again []*probe) {
	for _, p := range probes {
		isAnswered := func(h *history.History) bool { return p.missing(h) == "" }
		if p.until > 0 && !e.isOver() && !history.Read(e.env.Journal, isAnswered) {
			p.watch.answersEdits = false
			again = append(again, e.sendProbes(round{acted: []*Stage{{Watch: p.watch}}})...)
		}
	}
	return again
}

// endWatch ends the one that carried the control. An informer backs off for seconds if a young watch ends with no event, hence the edit.
func (e *Engine) endWatch(p *probe) error {
	const relists = 10
	for range relists {
		if err := e.env.Factory.Edit(e.ctx, ledger.Edit, p.control); err != nil {
			return err
		}
		var receipt history.Receipt
		p.resumed = func(h *history.History) string { return evidence.Sees(h, h.Object(p.control.Ref)) }
		wasSent := e.within("the shared control to be sent (every check)", e.limits().Timeout, func(h *history.History) bool {
			receipt = h.Process(h.Operator).Receipt(h.Object(p.control.Ref))
			return p.resumed(h) == ""
		})
		if !wasSent {
			return nil
		}
		if receipt.View.Verb == "watch" {
			e.env.EndWatch(receipt.View.Seq)
			p.resumed = func(h *history.History) string { return evidence.Resumed(h, receipt.View, receipt.ResourceVersion) }
			return nil
		}
	}
	e.giveUp(fmt.Sprintf("%s only lists %s, and a passive operator must watch them", e.env.Profile.Operator.Name, p.control.GroupResource()))
	return nil
}

func (p *probe) missing(h *history.History) string {
	c := h.Copy(p.control.Token)
	switch answer := evidence.Reaction(h, c, p.sent.Seq); {
	case p.resumed != nil:
		return p.resumed(h)
	case answer == nil:
		return cmp.Or(evidence.Sees(h, c.Self), evidence.Ignored(h, c))
	default:
		p.watch.observe(answer.At - p.sent.At)
		return ""
	}
}
