package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// subject is a control that is given one input, with or without a fault.
type subject struct {
	stage   *stage
	control *fixture.Object
	outcome deep.Outcome
	// given is the entry after which the input was sent, and seen the one at which the outcome was taken.
	given, seen int
}

// look returns the subject as it is now, or as it was last seen if it has lost its name.
func (sub *subject) look(h *history.History) deep.Outcome {
	if c := h.Copy(sub.control.Token); c.Self.Copy == c {
		sub.outcome.After, sub.seen = deep.StateOf(h, c, sub.stage.factory.Observer.Stored), h.Last.Seq
	}
	return sub.outcome
}

// give calls arm, if that is set, once the control's token is known and before the input is sent.
func (sub *subject) give(input deep.Input, arm func(token string)) (err error) {
	s := sub.stage
	sub.given = s.journal.Seq()
	if input == deep.Create {
		sub.control, err = s.addControl(fixture.Order{Announce: arm})
		return err
	}
	if arm != nil {
		arm(sub.control.Token)
	}
	if input == deep.Delete {
		return s.factory.Delete(s.ctx, sub.control)
	}
	_, err = s.factory.Edit(s.ctx, ledger.Edit, sub.control)
	return err
}

// newSubject readies a control for an input. For a creation that leaves nothing to do.
func (in *injector) newSubject(input deep.Input, when string) (*subject, error) {
	s := in.stages.ofPhase(in.watch, when)
	sub := &subject{stage: s}
	if input == deep.Create {
		return sub, nil
	}
	if err := sub.give(deep.Create, nil); err != nil {
		return nil, err
	}
	s.awaitDelivery(sub.control)
	// Once the usual state is known, reaching it takes the place of a later control.
	if len(in.experiments) > 0 && in.reaches(in.patience(), deep.Create, sub) {
		s.awaitCalm(s.calmPeriod(), sub.control)
	} else if err := s.catchUpWith(sub.control); err != nil {
		return nil, err
	}
	sub.outcome.Before = history.Read(in.journal, sub.look).After
	return sub, nil
}

// calibrate makes two references for each input, as only two can show what differs by chance.
func (in *injector) calibrate() error {
	for _, input := range slices.Repeat(deep.Inputs, 2) {
		if err := in.addReference(input, in.watch.Spec.Control.Fixed()); err != nil {
			return err
		}
	}
	in.wait.rest(in.wait.window())
	return nil
}

func (in *injector) addReference(input deep.Input, rest bool) error {
	if in.wait.hopeless() {
		return nil
	}
	sub, err := in.newSubject(input, "with no fault injected")
	if err != nil {
		return err
	}
	if err := sub.give(input, nil); err != nil {
		return err
	}
	if err := sub.stage.catchUp(); err != nil {
		return err
	}
	if rest {
		in.wait.rest(in.wait.window())
	}
	history.Read(in.journal, sub.look)
	in.references[input] = append(in.references[input], sub)
	return nil
}

// verbs lists the writes that each input draws, by the reference that drew fewer.
func (in *injector) verbs(h *history.History) map[deep.Input][]string {
	verbs := map[deep.Input][]string{}
	for input, references := range in.references {
		for i, sub := range references {
			c := h.Copy(sub.control.Token)
			sub.look(h)
			var drawn []string
			for _, w := range c.Writes {
				isWork := w.Operator == h.Operator && slices.Contains(w.Related, c) && w.Response.OK() && !w.Object.IsLease()
				if isWork && w.Seq > sub.given && w.Seq < sub.seen {
					drawn = append(drawn, w.Verb)
				}
			}
			if i == 0 || len(drawn) < len(verbs[input]) {
				verbs[input] = drawn
			}
		}
	}
	return verbs
}

func (in *injector) differences(h *history.History, input deep.Input, sub *subject) []ledger.Difference {
	var undisturbed []deep.Outcome
	for _, reference := range in.references[input] {
		undisturbed = append(undisturbed, reference.look(h))
	}
	return deep.Compare(undisturbed, sub.look(h))
}

// reaches waits for any of the subjects to get to the references' state, and reports whether one did.
func (in *injector) reaches(patience time.Duration, input deep.Input, subjects ...*subject) bool {
	return in.wait.within(patience, func(h *history.History, _ time.Duration) string {
		if slices.ContainsFunc(subjects, func(sub *subject) bool { return len(in.differences(h, input, sub)) == 0 }) {
			return ""
		}
		return fmt.Sprintf("%s has not reached its usual end state, %s", h.Operator, subjects[0].stage.when)
	}) == ""
}
