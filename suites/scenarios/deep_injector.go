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

// injector tries each fault on a control of its own, and compares the end state with that of the references.
type injector struct {
	*rounds.Stage
	*deepWatch
}

// tryAll stops at the first finding for the usual inputs, and at the first for each field. Later ones mostly show the same mistake.
func (in injector) tryAll(kind deep.Kind, plan func(injector, deep.Kind) []deep.Fault) {
	in.Try(in.Journal.Seq(), func() {
		var faults []deep.Fault
		if chosen, err := deep.Parse(in.Faults.Only); err != nil {
			faults = plan(in, kind)
		} else if chosen.Kind() == kind {
			faults = []deep.Fault{chosen}
		}
		in.Host.Progress(fmt.Sprintf("%-8s %s: %d to try, from seed %d", ledger.PhaseDeep, in.Check, len(faults), in.Faults.Seed))
		failed := map[string]bool{}
		for len(faults) > 0 {
			batch := faults[:min(len(faults), in.room())]
			in.requireReferences(batch)
			trials := in.try(batch...)
			// A retry may yet spoil a state that looked right.
			in.Sleep("late retries", in.Limits().Window)
			for _, t := range trials {
				field := causeOf(t.fault).field
				failed[field] = failed[field] || t.fails()
			}
			in.retire(trials)
			faults = slices.DeleteFunc(faults[len(batch):], func(fault deep.Fault) bool { return failed[causeOf(fault).field] })
		}
	})
}

// room is how many controls there can be at a time.
func (in injector) room() int {
	if in.Watch.HasFixedName() {
		return 1
	}
	return atOnce
}

// try injects faults of one kind, and returns once the operator is back to its usual state or has had two windows for that.
func (in injector) try(faults ...deep.Fault) []*trial {
	trials := in.prepare(faults)
	switch faults[0].Kind() {
	case deep.Kill:
		kill(trials)
	case deep.ExpiredWatch:
		expireWatches(trials)
	case deep.Refusals, deep.LostReply, deep.SlowReplies:
		for _, t := range trials {
			t.send(fixture.Order{}, t.spoilWrite)
		}
	default:
		for _, t := range trials {
			disturbances[t.fault.Mishap](t)
			t.Factory.Mark(ledger.Disturb, t.control)
			t.Settle()
		}
	}
	in.Settle()
	lasting(in.Stage, "the usual end state after a fault", 2*in.Limits().Window, func(h *history.History) (all []ledger.Difference) {
		for _, t := range trials {
			all = append(all, t.differences(h)...)
		}
		return all
	})
	in.Undisturb()
	return trials
}

// retire spares the operator the work for controls that have served.
func (in injector) retire(trials []*trial) {
	for _, t := range trials {
		if !in.Watch.HasFixedName() {
			in.Must(in.Factory.DeleteUnlessProtected(in.Ctx, t.control.Ref))
		}
	}
}

// requireReferences sees to two for the input of each fault, since only those can show what differs by chance.
func (in injector) requireReferences(faults []deep.Fault) {
	var lacking []deep.Fault
	for _, fault := range faults {
		of := causeOf(fault)
		if plain := (deep.Fault{Input: of.input, Of: of.field}); in.references[of] == nil && !slices.Contains(lacking, plain) {
			lacking = append(lacking, plain, plain)
		}
	}
	for batch := range slices.Chunk(lacking, in.room()) {
		in.addReferences(batch...)
	}
}

func (in injector) addReferences(inputs ...deep.Fault) {
	trials := in.prepare(inputs)
	for _, t := range trials {
		t.send(fixture.Order{}, func() {})
	}
	in.Settle()
	// Their state is taken only once, and the end of a Job, say, may come after a rest.
	in.Sleep("the end state of undisturbed controls", in.Limits().Window)
	for _, t := range trials {
		rounds.Read(in.Stage, t.becomeReference)
		in.references[causeOf(t.fault)] = append(in.references[causeOf(t.fault)], t)
	}
	in.retire(trials)
}

func (t *trial) becomeReference(h *history.History) deep.Outcome {
	c := h.Copy(t.control.Token)
	for _, w := range h.OwnWrites(c.Writes) {
		if w.Seq > t.began && slices.Contains(w.Related, c) && w.Response.OK() && !w.Object.IsLease() {
			t.verbs = append(t.verbs, w.Verb)
		}
	}
	t.isWorking = notWorking(h, c) == nil
	return t.look(h)
}

func (t *trial) differs() bool { return t.isStruck() && len(rounds.Read(t.Stage, t.differences)) > 0 }

// fails records a finding if the state differs, and still does so against more references, on a second try alone, and after limits.timeout.
func (t *trial) fails() bool {
	if !t.differs() {
		return false
	}
	// Two references may agree by chance on what a race decides.
	of := causeOf(t.fault)
	if len(t.references[of]) <= 1+t.room() {
		t.addReferences(slices.Repeat([]deep.Fault{{Input: of.input, Of: of.field}}, t.room())...)
	}
	if !t.differs() {
		return false
	}
	deadline := t.Journal.Now() + t.Limits().Timeout
	// A second kill or a new list may have mended the first, so only a retry of the operator's own can clear both.
	second := t.try(t.fault)[0]
	mayRecover := t.differs() && !t.Watch.HasFixedName()
	recovered := t.Await("the usual end state, "+t.fault.Says(), deadline-t.Journal.Now(), func(h *history.History) bool {
		return len(second.differences(h)) == 0 || mayRecover && len(t.differences(h)) == 0
	})
	if !recovered {
		second.record(rounds.Read(t.Stage, second.differences))
	} else if t.differs() {
		t.Remark(ledger.Warning, fmt.Sprintf("%s, the end state differed on one try of two (--fault %s)", t.fault.Says(), t.fault))
	}
	t.retire([]*trial{second})
	return !recovered
}
