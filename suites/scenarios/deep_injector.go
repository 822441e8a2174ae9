package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

type deepWatch struct {
	// references are the subjects that met no fault.
	references map[cause][]*subject
	// heaviest names the fields whose edit is also given each fault.
	heaviest []string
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

// subject is a control that is given one input, with or without a fault.
type subject struct {
	control *fixture.Object
	// began is the entry after which it was given its input, and ended is when its fault was over.
	began   int
	ended   time.Duration
	inputs  []string
	outcome deep.Outcome
	// verbs are those of the writes that the input drew.
	verbs []string
	// isWorking is of a reference's end state.
	isWorking bool
	fault     deep.Fault
	// struck says that the fault has met a write.
	struck bool
}

// injector tries one fault at a time, each on a control of its own, and compares the end state with that of the references.
type injector struct {
	*rounds.Stage
	*deepWatch
}

func (in injector) plan(kind deep.Kind) []deep.Fault {
	if in.Faults.Only != "" {
		return nil
	}
	causes := []cause{{input: deep.Create}, {input: deep.Edit}, {input: deep.Delete}}
	for _, field := range in.heaviest {
		causes = append(causes, cause{deep.Edit, field})
	}
	var reactions []deep.Reaction
	for _, each := range causes {
		quickest := slices.MinFunc(in.referencesFor(each), func(a, b *subject) int { return len(a.verbs) - len(b.verbs) })
		reactions = append(reactions, deep.Reaction{Input: each.input, Of: each.field, Verbs: quickest.verbs})
	}
	return deep.Plan(kind, reactions, in.Faults.Seed)
}

func (in injector) tryAll(kind deep.Kind, faults []deep.Fault) {
	if chosen, err := deep.Parse(in.Faults.Only); err == nil {
		faults = slices.DeleteFunc([]deep.Fault{chosen}, func(fault deep.Fault) bool { return fault.Kind() != kind })
	}
	in.Host.Progress(fmt.Sprintf("%-8s %s: %d to try, from seed %d", ledger.PhaseDeep, in.Check, len(faults), in.Faults.Seed))
	in.Try(func() {
		// A retry may yet spoil a state that looked right, so each subject stays for a window.
		var tried []*subject
		for _, fault := range faults {
			in.referencesFor(causeOf(fault))
			if tried = append(tried, in.try(fault)); in.fails(tried[len(tried)-1]) {
				return
			}
			for ; in.Journal.Now() > tried[0].ended+in.Limits().Window && len(tried) > 1; tried = tried[1:] {
				if in.fails(tried[0]) {
					return
				}
				in.retire(tried[0])
			}
		}
		in.Sleep("late retries", in.Limits().Window)
		for _, sub := range tried {
			if in.fails(sub) {
				return
			}
		}
	})
}

// retire spares the operator the work for a control at each later kill.
func (in injector) retire(sub *subject) {
	if !in.Watch.HasFixedName() {
		in.Must(in.Factory.DeleteUnlessProtected(in.Ctx, sub.control.Ref))
	}
}

// referencesFor makes two, since only those can show what differs by chance.
func (in injector) referencesFor(of cause) []*subject {
	for len(in.references[of]) < 2 {
		if in.Watch.HasFixedName() {
			in.addReferences(of, 1)
		} else {
			in.addReferences(of, 2)
		}
	}
	return in.references[of]
}

func (in injector) addReferences(of cause, count int) {
	var added []*subject
	for range count {
		sub := &subject{fault: deep.Fault{Input: of.input, Of: of.field}}
		in.give(sub, func(*fixture.Object) {})
		in.Settle()
		added = append(added, sub)
	}
	// Their state is taken only once, and the end of a Job, say, may come after a rest.
	in.Sleep("the end state of undisturbed controls", in.Limits().Window)
	for _, sub := range added {
		rounds.Read(in.Stage, func(h *history.History) deep.Outcome {
			c := h.Copy(sub.control.Token)
			for _, w := range h.OwnWrites(c.Writes) {
				if w.Seq > sub.began && slices.Contains(w.Related, c) && w.Response.OK() && !w.Object.IsLease() {
					sub.verbs = append(sub.verbs, w.Verb)
				}
			}
			sub.isWorking = notWorking(h, c) == nil
			return in.look(h, sub)
		})
		in.retire(sub)
	}
	in.references[of] = append(in.references[of], added...)
}

// give makes the subject's control, calls arm with it, and sends the input.
func (in injector) give(sub *subject, arm func(control *fixture.Object)) {
	of := causeOf(sub.fault)
	if sub.began = in.Journal.Seq(); of.input == deep.Create {
		in.create(sub, arm)
		return
	}
	variation, order := in.variationOf(of.field), fixture.Order{}
	if variation != nil {
		order.Draft, sub.inputs = in.Watch.Ordinary(*variation), []string{in.Watch.AsYAML(in.Watch.Spec.Control), in.Watch.AsYAML(variation.Draft)}
	}
	sub.control = workingControl(in.Stage, order)
	sub.outcome.Before, sub.began = stateNow(in.Stage, sub.control), in.Journal.Seq()
	switch arm(sub.control); {
	case of.input == deep.Delete:
		in.Delete(sub.control)
	case of.input == deep.Recreate:
		sub.control = cmp.Or(remake(in.Stage, sub.control, false), sub.control)
	case variation != nil:
		sub.control.Excused = true
		_, err := in.Watch.EditTo(in.Ctx, sub.control, in.Watch.Spec.Control, variation.Draft)
		in.Must(err)
	default:
		in.Edit(sub.control)
	}
}

func (in injector) create(sub *subject, arm func(control *fixture.Object)) {
	order := fixture.Order{Announce: arm}
	if sub.fault.Mishap == deep.Alone {
		order.Role, order.Alone, order.CompanionsLater = ledger.VariedControl, true, true
	}
	if sub.control = in.CreateControl(order); sub.control == nil {
		in.Skip("a webhook refuses an object whose companions are not there")
	}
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

// look returns a subject as it is now, or as it was last seen if it has lost its name.
func (in injector) look(h *history.History, sub *subject) deep.Outcome {
	if c := h.Copy(sub.control.Token); c.Self.Copy == c {
		sub.outcome.After = stateOf(in.Stage, h, sub.control)
		sub.outcome.Way = slices.DeleteFunc(childWrites(h, sub.control, sub.began), func(w *history.Write) bool { return !w.Created() && !w.Deletes() })
	}
	return sub.outcome
}

func (in injector) differences(h *history.History, sub *subject) []ledger.Difference {
	var undisturbed []deep.Outcome
	for _, reference := range in.references[causeOf(sub.fault)] {
		undisturbed = append(undisturbed, reference.outcome)
	}
	differences := deep.Compare(undisturbed, in.look(h, sub))
	if !sub.fault.Mishap.IsDisturbance() {
		return differences
	}
	// A status or an annotation may rightly tell of a disturbance.
	differences = slices.DeleteFunc(differences, func(d ledger.Difference) bool {
		return h.Object(d.Object).Part != "" && !d.Path.Within("/metadata/finalizers") || d.Path.Within("/status")
	})
	// An edit may end the working state by itself, as one to no replicas does.
	if !slices.ContainsFunc(in.references[causeOf(sub.fault)], func(reference *subject) bool { return !reference.isWorking }) {
		differences = append(differences, notWorking(h, h.Copy(sub.control.Token))...)
	}
	if sub.fault.Mishap == deep.Unready || sub.fault.Mishap == deep.Alone {
		return differences
	}
	for _, detour := range deep.Detours(undisturbed, sub.outcome) {
		// To delete a child of the new object for the old one takes no more than a test of the uid to avoid.
		if sub.fault.Mishap == deep.Old && (sub.fault.Input == deep.Edit || detour.Op == ledger.MoreCreated) {
			detour.Excuse = "only a read past its cache could have told it that the object was old"
		}
		differences = append(differences, detour)
	}
	return differences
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
	if in.addReferences(causeOf(first.fault), 1); !in.differs(first) {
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
	record(in.Stage, ledger.Trial{Fault: sub.fault.String(), Says: sub.fault.Says(), Token: token, Inputs: sub.inputs, Differences: differences})
}
