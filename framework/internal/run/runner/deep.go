package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// deepPhase injects one fault at a time, each on a control of its own. It comes last, since a kill affects every object.
func (r *run) deepPhase() error {
	items := r.agenda.itemsFor(inDeepPhase)
	if len(items) == 0 || r.hopeless() {
		return nil
	}
	r.enter(ledger.PhaseDeep, fmt.Sprintf("injecting faults from seed %d", r.config.Deep.Seed))
	slices.SortStableFunc(items, func(a, b item) int { return slices.Index(deep.Kinds, a.faults) - slices.Index(deep.Kinds, b.faults) })
	benches := map[*fixture.Kit]*bench{}
	for _, it := range items {
		if benches[it.kit] == nil {
			benches[it.kit] = &bench{run: r, kit: it.kit, references: map[deep.Input][]*specimen{}, failed: map[string]bool{}}
			if err := benches[it.kit].calibrate(); err != nil {
				return err
			}
		}
		if err := benches[it.kit].tryAll(it); err != nil {
			return err
		}
	}
	if r.hopeless() {
		return nil
	}
	// A retry may yet spoil a state that looked right.
	r.rest(r.window())
	for _, b := range benches {
		for _, t := range b.trials {
			if err := b.examine(t); err != nil {
				return err
			}
		}
	}
	return r.proveAlive("after the injected faults")
}

// bench holds the trials of one watch.
type bench struct {
	*run
	kit *fixture.Kit
	// references met no fault.
	references map[deep.Input][]*specimen
	trials     []*trial
	// failed holds the checks that have their finding, for which more trials would only take time.
	failed map[string]bool
}

// specimen is a control that is given one input.
type specimen struct {
	*stage
	control *fixture.Object
	outcome deep.Outcome
	// given is the entry after which the input was sent, and seen the one at which the outcome was taken.
	given, seen int
}

// look returns the specimen as it is now, or as it was last seen if it has lost its name.
func (p *specimen) look(h *history.History) deep.Outcome {
	if c := h.Copy(p.control.Token); c.Self.Copy == c {
		p.outcome.After, p.seen = deep.StateOf(h, c, p.maker.Stored), h.Last.Seq
	}
	return p.outcome
}

// specimen readies a control for an input. For a creation that leaves nothing to do.
func (b *bench) specimen(input deep.Input, when string) (*specimen, error) {
	p := &specimen{stage: &stage{run: b.run, id: session.StageID{Watch: b.kit.Index}, kit: b.kit, when: when}}
	if input == deep.Create {
		return p, nil
	}
	if err := p.give(deep.Create, nil); err != nil {
		return nil, err
	}
	// Once the usual state is known, reaching it takes the place of a later control.
	if p.awaitDelivery(p.control); len(b.trials) > 0 && b.reaches(b.patience(), deep.Create, p) {
		p.awaitCalm(p.pace.calm(p.limits().Window), p.control)
	} else if err := p.catchUpWith(p.control); err != nil {
		return nil, err
	}
	p.outcome.Before = history.Read(b.journal, p.look).After
	return p, nil
}

// give calls arm, if that is set, once the control's token is known and before the input is sent.
func (p *specimen) give(input deep.Input, arm func(token string)) (err error) {
	if p.given = p.journal.Seq(); input == deep.Create {
		p.control, err = p.createSubject(fixture.Order{Announce: arm})
		return err
	}
	if arm != nil {
		arm(p.control.Token)
	}
	if input == deep.Delete {
		return p.maker.Delete(p.ctx, p.control)
	}
	_, err = p.maker.Edit(p.ctx, ledger.Edit, p.control)
	return err
}

// calibrate makes two references for each input, as only two can show what differs by chance.
func (b *bench) calibrate() error {
	for _, input := range slices.Repeat(deep.Inputs, 2) {
		if err := b.addReference(input, b.kit.Watch.Control.Fixed()); err != nil {
			return err
		}
	}
	b.rest(b.window())
	return nil
}

func (b *bench) addReference(input deep.Input, rest bool) error {
	if b.hopeless() {
		return nil
	}
	p, err := b.specimen(input, "with no fault injected")
	if err == nil {
		err = p.give(input, nil)
	}
	if err == nil {
		err = p.catchUp()
	}
	if err != nil {
		return err
	}
	if rest {
		b.rest(b.window())
	}
	history.Read(b.journal, p.look)
	b.references[input] = append(b.references[input], p)
	return nil
}

// verbs lists the writes that each input draws, by the reference that drew fewer.
func (b *bench) verbs(h *history.History) map[deep.Input][]string {
	verbs := map[deep.Input][]string{}
	for input, references := range b.references {
		for i, p := range references {
			c := h.Copy(p.control.Token)
			p.look(h)
			var drawn []string
			for _, w := range c.Writes {
				if w.Operator == h.Operator && slices.Contains(w.Related, c) && w.Response.OK() && !w.Object.IsLease() && w.Seq > p.given && w.Seq < p.seen {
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

// patience is how long a state may differ before the fault is tried again. A finding takes limits.timeout.
func (b *bench) patience() time.Duration { return 2 * b.profile.Policy.Pace(b.kit.Index).Window }

func (b *bench) differences(h *history.History, input deep.Input, p *specimen) []ledger.Difference {
	var undisturbed []deep.Outcome
	for _, reference := range b.references[input] {
		undisturbed = append(undisturbed, reference.look(h))
	}
	return deep.Compare(undisturbed, p.look(h))
}

// reaches waits for any of the specimens to get to the references' state, and reports whether one did.
func (b *bench) reaches(patience time.Duration, input deep.Input, specimens ...*specimen) bool {
	return b.within(patience, func(h *history.History, _ time.Duration) string {
		if slices.ContainsFunc(specimens, func(p *specimen) bool { return len(b.differences(h, input, p)) == 0 }) {
			return ""
		}
		return fmt.Sprintf("%s has not reached its usual end state, %s", h.Operator, specimens[0].when)
	}) == ""
}
