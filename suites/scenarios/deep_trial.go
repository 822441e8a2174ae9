package scenarios

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// trial is a control that is given one input, with or without a fault.
type trial struct {
	injector
	fault   deep.Fault
	control *fixture.Object
	// variation is nil for the usual edit.
	variation *fixture.Variation
	// began is the entry after which it was given its input.
	began   int
	outcome deep.Outcome
	// differences compares it with the references.
	differences func(*history.History) []ledger.Difference
	// struckAt is the entry before the fault met a write, or 0.
	struckAt atomic.Int64

	// These are of a reference: the verbs of the writes that its input drew, and whether it ended in the working state.
	verbs     []string
	isWorking bool
}

// cause is an input, and the field that it edits if that is not the usual one.
type cause struct {
	input deep.Input
	field string
}

func causeOf(fault deep.Fault) cause {
	if fault.Mishap == deep.Late {
		return cause{input: fault.Input}
	}
	return cause{fault.Input, fault.Of}
}

// prepare makes the controls that are there before their input, side by side.
func (in injector) prepare(faults []deep.Fault) (trials []*trial) {
	var existing []*trial
	var orders []fixture.Order
	for _, fault := range faults {
		t := &trial{injector: in, fault: fault, variation: in.variationOf(causeOf(fault).field)}
		t.differences = t.endState
		trials = append(trials, t)
		if t.variation != nil {
			existing, orders = append(existing, t), append(orders, fixture.Order{Draft: in.Watch.Ordinary(*t.variation)})
		} else if fault.Input != deep.Create {
			existing, orders = append(existing, t), append(orders, fixture.Order{})
		}
	}
	controls := in.Create(orders...)
	in.Settle()
	for i, t := range existing {
		t.control, t.outcome.Before = controls[i], stateNow(in.Stage, controls[i])
	}
	return trials
}

// variationOf returns the first of a field, or nil for the usual edit.
func (in injector) variationOf(name string) *fixture.Variation {
	if name == "" {
		return nil
	}
	for _, field := range in.Watch.Fields() {
		if field.Name() != name {
			continue
		}
		variations, _, err := in.Watch.Variations(in.Ctx, field)
		if in.Must(err); len(variations) > 0 {
			return &variations[0]
		}
	}
	in.Skip("the sample has no field " + name + " that can be edited")
	return nil
}

// send calls arm as soon as the control has a name, and then gives it its input. order is for one whose input is its creation.
func (t *trial) send(order fixture.Order, arm func()) {
	t.began = t.Journal.Seq()
	order.Announce = func(control *fixture.Object) {
		// Where a fault leaves it is for the comparison to say.
		t.control, control.Excused = control, t.fault.Mishap != "" || t.variation != nil
		arm()
	}
	if t.fault.Input != deep.Create {
		order.Announce(t.control)
	}
	switch {
	case t.fault.Input == deep.Create:
		if t.CreateControl(order) == nil {
			t.Skip("a webhook refuses an object whose companions are not there")
		}
	case t.fault.Input == deep.Delete:
		t.Delete(t.control)
	case t.fault.Input == deep.Recreate:
		t.control = cmp.Or(remake(t.Stage, t.control, false), t.control)
	case t.variation != nil:
		_, err := t.Watch.EditTo(t.Ctx, t.control, t.Watch.Spec.Control, t.variation.Draft)
		t.Must(err)
	default:
		t.Edit(t.control)
	}
}

// strike records that the fault has taken effect.
func (t *trial) strike() {
	if t.struckAt.CompareAndSwap(0, int64(t.Journal.Seq())) {
		t.record(nil)
	}
}

func (t *trial) isStruck() bool { return t.struckAt.Load() > 0 }

func (t *trial) record(differences []ledger.Difference) {
	entry := ledger.Trial{Fault: t.fault.String(), Says: t.fault.Says(), Token: t.control.Token, Differences: differences}
	if t.variation != nil {
		entry.Inputs = []string{t.Watch.AsYAML(t.Watch.Spec.Control), t.Watch.AsYAML(t.variation.Draft)}
	}
	record(t.Stage, entry)
}

// look returns its outcome as it is now, or as it was last seen if the control has lost its name.
func (t *trial) look(h *history.History) deep.Outcome {
	if c := h.Copy(t.control.Token); c.Self.Copy == c {
		t.outcome.After = stateOf(t.Stage, h, t.control)
		t.outcome.Way = slices.DeleteFunc(childWrites(h, t.control, t.began), func(w *history.Write) bool { return !w.Created() && !w.Deletes() })
	}
	return t.outcome
}

func (t *trial) undisturbed() (outcomes []deep.Outcome) {
	for _, reference := range t.references[causeOf(t.fault)] {
		outcomes = append(outcomes, reference.outcome)
	}
	return outcomes
}

func (t *trial) endState(h *history.History) []ledger.Difference {
	return deep.Compare(t.undisturbed(), t.look(h))
}

// children is endState for a disturbance, of which a status or an annotation may rightly tell.
func (t *trial) children(h *history.History) []ledger.Difference {
	differences := slices.DeleteFunc(t.endState(h), func(d ledger.Difference) bool {
		return h.Object(d.Object).Part != "" && !d.Path.Within("/metadata/finalizers") || d.Path.Within("/status")
	})
	// An edit may end the working state by itself, as one to no replicas does.
	if slices.ContainsFunc(t.references[causeOf(t.fault)], func(reference *trial) bool { return !reference.isWorking }) {
		return differences
	}
	return append(differences, notWorking(h, h.Copy(t.control.Token))...)
}

// childrenAndWay also counts those that were made or deleted on the way.
func (t *trial) childrenAndWay(h *history.History) []ledger.Difference {
	differences := t.children(h)
	return append(differences, deep.Detours(t.undisturbed(), t.outcome)...)
}
