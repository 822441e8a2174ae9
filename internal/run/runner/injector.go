package runner

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// injectFaults injects one fault at a time, each on a control of its own. It comes last, since a kill affects every object.
func (r *run) injectFaults() error {
	items := r.stages.agenda.itemsFor(inDeepPhase)
	if len(items) == 0 || r.wait.hopeless() {
		return nil
	}
	r.enter(ledger.PhaseDeep, fmt.Sprintf("injecting faults from seed %d", r.config.Deep.Seed))
	slices.SortStableFunc(items, func(a, b item) int { return slices.Index(deep.Kinds, a.faults) - slices.Index(deep.Kinds, b.faults) })
	injectors := map[*fixture.Watch]*injector{}
	for _, it := range items {
		if injectors[it.watch] == nil {
			injectors[it.watch] = &injector{
				stages: r.stages, journal: r.journal, wait: r.wait, progress: r.progress, options: r.config.Deep, watch: it.watch,
				references: map[deep.Input][]*subject{}, failed: map[string]bool{},
			}
			if err := injectors[it.watch].calibrate(); err != nil {
				return err
			}
		}
		if err := injectors[it.watch].tryAll(it.check, it.faults); err != nil {
			return err
		}
	}
	if r.wait.hopeless() {
		return nil
	}
	// A retry may yet spoil a state that looked right.
	r.wait.rest(r.wait.window())
	for _, in := range injectors {
		for _, e := range in.experiments {
			if err := in.examine(e); err != nil {
				return err
			}
		}
	}
	return r.stages.proveAlive("after the injected faults")
}

// injector runs the experiments of one watch, and compares their end states with those of controls that met no fault.
type injector struct {
	stages   *stages
	journal  *history.Journal
	wait     *waiter
	progress *progress
	options  session.Deep
	watch    *fixture.Watch

	// references met no fault.
	references  map[deep.Input][]*subject
	experiments []*experiment
	// failed holds the checks that have their finding, for which more experiments would only take time.
	failed map[string]bool
}

func (in *injector) tryAll(check string, kind deep.Kind) error {
	if in.wait.hopeless() {
		return nil
	}
	faults := deep.Plan(kind, history.Read(in.journal, in.verbs), in.options.Seed)
	if chosen, err := deep.Parse(in.options.Fault); err == nil {
		faults = slices.DeleteFunc([]deep.Fault{chosen}, func(fault deep.Fault) bool { return fault.Kind() != kind })
	}
	in.progress.say(fmt.Sprintf("%-8s %s: %d to try", ledger.PhaseDeep, check, len(faults)))
	for _, fault := range faults {
		if in.failed[check] || in.wait.hopeless() {
			break
		}
		e, err := in.try(check, fault)
		if err != nil {
			return err
		}
		if err := in.examine(e); err != nil {
			return err
		}
		in.experiments = append(in.experiments, e)
		if in.wait.hopeless() {
			in.journal.Remark("", ledger.Note, fmt.Sprintf("the run could not go on, %s; --fault %s tries that alone", fault.Says(), fault))
		}
	}
	return nil
}

// try injects a fault, and returns once the operator is back to its usual state or has had some time for that.
func (in *injector) try(check string, fault deep.Fault) (*experiment, error) {
	sub, err := in.newSubject(fault.Input, fault.Says())
	if err != nil {
		return nil, err
	}
	s := sub.stage
	e := &experiment{subject: sub, check: check, fault: fault, seed: in.options.Seed, began: in.journal.Now(), held: make(chan struct{})}
	e.resume = sync.OnceFunc(func() { close(e.held) })
	defer s.leave()
	defer e.resume()
	if err := sub.give(fault.Input, e.arm); err != nil {
		return nil, err
	}
	if fault.Mishap == deep.Expired {
		e.resume()
		e.awaitNewWatches()
	}
	in.wait.within(in.patience(), func(h *history.History, _ time.Duration) string {
		if !e.struck.Load() {
			return h.Operator + " has not made the write that is to meet the fault"
		}
		return ""
	})
	switch fault.Mishap {
	case deep.Killed:
		if e.struck.Load() {
			err = e.kill()
		}
		// With no such write there is no kill, and none must come later.
		s.leave()
	case deep.Slow:
		in.reaches(in.patience(), fault.Input, sub)
		s.leave()
	}
	if err == nil {
		err = s.catchUp()
	}
	in.reaches(in.patience(), fault.Input, sub)
	return e, err
}

// examine records a finding if an experiment's state differs, and still does so on
// a second try, against one more reference, and after limits.timeout.
func (in *injector) examine(first *experiment) error {
	fault := first.fault
	differences := func(e *experiment) []ledger.Difference {
		return history.Read(in.journal, func(h *history.History) []ledger.Difference { return in.differences(h, fault.Input, e.subject) })
	}
	if in.failed[first.check] || in.wait.hopeless() || !first.struck.Load() || len(differences(first)) == 0 {
		return nil
	}
	if err := in.addReference(fault.Input, true); err != nil {
		return err
	}
	if len(differences(first)) == 0 {
		return nil
	}
	second, err := in.try(first.check, fault)
	if err != nil {
		return err
	}
	left := first.subject.stage.limits().Timeout
	if !first.subject.control.Draft.Fixed() {
		left -= in.journal.Now() - first.began
	}
	// A second kill or a new list may have mended the first, so only a retry of the operator's own can clear both.
	waiting := []*subject{second.subject}
	if len(differences(first)) > 0 {
		waiting = append(waiting, first.subject)
	}
	if in.reaches(left, fault.Input, waiting...) || in.wait.hopeless() || in.stages.ctx.Err() != nil {
		if len(differences(first)) > 0 && len(differences(second)) == 0 {
			warning := fmt.Sprintf("%s, the end state differed on one try of two (--fault %s)", fault.Says(), fault)
			in.journal.Remark(first.check, ledger.Warning, warning)
		}
		return nil
	}
	in.failed[first.check] = true
	second.record(second.subject.control.Token, differences(second))
	return nil
}

// patience is how long a state may differ before the fault is tried again. A finding takes limits.timeout.
func (in *injector) patience() time.Duration {
	return 2 * in.stages.env.Profile.Policy.Pace(in.watch.Index).Window
}
