package scenarios

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

func deepChecks() []rounds.Scenario {
	// The checks run one at a time, and share each watch's references.
	shared := map[*rounds.Watch]references{}
	inject := func(kind deep.Kind) func(*rounds.Stage) {
		return func(s *rounds.Stage) {
			needsWrites(s)
			if kind == deep.ExpiredWatch {
				// The new list may take another path than an event does.
				CreateLastingDecoys(s)
			}
			s.Until(rounds.Last)
			s.Alone()
			if shared[s.Watch] == nil {
				shared[s.Watch] = references{}
			}
			injector{s, shared[s.Watch]}.tryAll(kind)
		}
	}
	return []rounds.Scenario{
		{ID: "deep/kill", Says: "killed after any write, the operator finishes its work", Run: inject(deep.Kill)},
		{ID: "deep/refusals", Says: "after a 409, a 429 or a 500 the operator tries again", Run: inject(deep.Refusals)},
		{ID: "deep/lost-reply", Says: "a write whose reply is lost takes effect once", Run: inject(deep.LostReply)},
		{ID: "deep/slow-replies", Says: "slow replies change nothing but the time that it takes", Run: inject(deep.SlowReplies)},
		{ID: "deep/expired-watch", Says: "after its watch expires the operator catches up, and keeps to its filter", Run: inject(deep.ExpiredWatch)},
	}
}

// subject is a control that is given one input, with or without a fault.
type subject struct {
	control *fixture.Object
	outcome deep.Outcome
	// verbs are those of the writes that the input drew.
	verbs []string
	fault deep.Fault
	// struck says that the fault has met a write.
	struck bool
}

// references are the subjects that met no fault.
type references map[deep.Input][]*subject

// injector tries one fault at a time, each on a control of its own, and compares the end state with that of the references.
type injector struct {
	*rounds.Stage
	references references
}

func (in injector) tryAll(kind deep.Kind) {
	verbs := map[deep.Input][]string{}
	for _, input := range deep.Inputs {
		// Only two can show what differs by chance.
		for len(in.references[input]) < 2 {
			in.addReference(input)
		}
		verbs[input] = slices.MinFunc(in.references[input], func(a, b *subject) int { return len(a.verbs) - len(b.verbs) }).verbs
	}
	faults := deep.Plan(kind, verbs, in.Faults.Seed)
	if chosen, err := deep.Parse(in.Faults.Only); err == nil {
		faults = slices.DeleteFunc([]deep.Fault{chosen}, func(fault deep.Fault) bool { return fault.Kind() != kind })
	}
	in.Host.Progress(fmt.Sprintf("%-8s %s: %d to try, from seed %d", ledger.PhaseDeep, in.Check, len(faults), in.Faults.Seed))

	var tried []*subject
	for _, fault := range faults {
		if tried = append(tried, in.try(fault)); in.fails(tried[len(tried)-1]) {
			return
		}
	}
	// A retry may yet spoil a state that looked right.
	in.Sleep("late retries", in.Limits().Window)
	for _, sub := range tried {
		if in.fails(sub) {
			return
		}
	}
}

func (in injector) addReference(input deep.Input) {
	sub := &subject{}
	began := in.give(sub, input, func(string) {})
	in.Settle()
	rounds.Read(in.Stage, func(h *history.History) deep.Outcome {
		c := h.Copy(sub.control.Token)
		for _, w := range h.OwnWrites(c.Writes) {
			if w.Seq > began && slices.Contains(w.Related, c) && w.Response.OK() && !w.Object.IsLease() {
				sub.verbs = append(sub.verbs, w.Verb)
			}
		}
		return in.look(h, sub)
	})
	in.references[input] = append(in.references[input], sub)
}

// give makes the subject's control, calls arm with its token, and sends the input. It returns the entry after which that was.
func (in injector) give(sub *subject, input deep.Input, arm func(token string)) (began int) {
	if began = in.Journal.Seq(); input == deep.Create {
		sub.control = in.CreateControl(fixture.Order{Announce: arm})
		return began
	}
	sub.control = workingControl(in.Stage, fixture.Order{})
	sub.outcome.Before = rounds.Read(in.Stage, func(h *history.History) deep.Outcome { return in.look(h, sub) }).After
	began = in.Journal.Seq()
	if arm(sub.control.Token); input == deep.Delete {
		in.Delete(sub.control)
	} else {
		in.Edit(sub.control)
	}
	return began
}

// look returns a subject as it is now, or as it was last seen if it has lost its name.
func (in injector) look(h *history.History, sub *subject) deep.Outcome {
	if c := h.Copy(sub.control.Token); c.Self.Copy == c {
		sub.outcome.After = deep.StateOf(h, c, in.Factory.Observer.Stored)
	}
	return sub.outcome
}

func (in injector) differences(h *history.History, sub *subject) []ledger.Difference {
	var undisturbed []deep.Outcome
	for _, reference := range in.references[sub.fault.Input] {
		undisturbed = append(undisturbed, reference.outcome)
	}
	return deep.Compare(undisturbed, in.look(h, sub))
}

func (in injector) differs(sub *subject) bool {
	return rounds.Read(in.Stage, func(h *history.History) bool { return sub.struck && len(in.differences(h, sub)) > 0 })
}

// fails records a finding if a subject's state differs, and still does so on a second try, against one more reference, and after limits.timeout.
func (in injector) fails(first *subject) bool {
	if !in.differs(first) {
		return false
	}
	deadline := in.Journal.Now() + in.Limits().Timeout
	if in.addReference(first.fault.Input); !in.differs(first) {
		return false
	}
	// A second kill or a new list may have mended the first, so only a retry of the operator's own can clear both.
	second := in.try(first.fault)
	mayRecover := in.differs(first) && !in.Watch.HasFixedName()
	recovered := in.Await("the usual end state, "+first.fault.Says(), deadline-in.Journal.Now(), func(h *history.History) bool {
		return len(in.differences(h, second)) == 0 || mayRecover && len(in.differences(h, first)) == 0
	})
	if !recovered {
		in.record(second, second.control.Token, rounds.Read(in.Stage, func(h *history.History) []ledger.Difference { return in.differences(h, second) }))
	} else if in.differs(first) {
		in.Remark(ledger.Warning, fmt.Sprintf("%s, the end state differed on one try of two (--fault %s)", first.fault.Says(), first.fault))
		first.struck = false
	}
	return !recovered
}

func (in injector) record(sub *subject, token string, differences []ledger.Difference) {
	in.Journal.Record(ledger.Entry{Trial: &ledger.Trial{
		Check: in.Check, Fault: sub.fault.String(), Says: sub.fault.Says(), Token: token, Differences: differences,
	}})
}
