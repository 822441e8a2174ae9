package scenarios

import (
	"encoding/json"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/fields"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// fieldSeries takes one control through a field's values and back to the sample. At each step a new control is made with the same spec.
type fieldSeries struct {
	field      fields.Field
	variations []fixture.Variation

	edited *fixture.Object
	// earlier and fresh are the controls that were created with the edited one's last spec, and with its present one.
	earlier, fresh stop
	began          int
	// isImmutable says that an edit was refused, so that only new controls try the values.
	isImmutable bool

	// found has a trial for each step with differences. firstTry has those of an earlier try.
	found, firstTry   []ledger.Trial
	hadEffect, isDone bool
	// isFatal says that the operator exited when it had no other field.
	isFatal bool
	effort  int
}

type stop struct {
	draft   profile.Draft
	value   any
	control *fixture.Object
	trial   ledger.Trial
}

// play takes the steps of several fields side by side.
func (v *survey) play(all []*fieldSeries) {
	var orders []fixture.Order
	for _, each := range all {
		orders = append(orders, fixture.Order{Draft: v.Watch.Ordinary(each.variations...), Role: ledger.VariedControl})
	}
	for i, control := range v.Create(orders...) {
		each := all[i]
		each.edited, each.fresh = control, stop{draft: v.Watch.Spec.Control, control: v.plain[0]}
		each.found, each.isDone, each.isImmutable = nil, false, false
	}
	v.Settle()

	going := slices.DeleteFunc(slices.Clone(all), func(each *fieldSeries) bool { return each.edited == nil })
	for step := 0; len(going) > 0; step++ {
		v.takeStep(going, step)
		v.Settle()
		v.compare(going, step)
		v.resync(going)
		var finished []*fixture.Object
		going = slices.DeleteFunc(going, func(each *fieldSeries) bool {
			finished = append(finished, each.earlier.control)
			if each.isDone = step == len(each.variations) || each.firstTry != nil && slices.ContainsFunc(each.found, fails); each.isDone {
				finished = append(finished, each.fresh.control, each.edited)
			}
			return each.isDone
		})
		v.remove(finished)
	}
	v.SettleUnprobed()
}

// remove spares the operator the work for controls that have served.
func (v *survey) remove(controls []*fixture.Object) {
	controls = slices.DeleteFunc(controls, func(control *fixture.Object) bool { return control == nil || control == v.plain[0] })
	v.Must(concurrently.Each(controls, func(control *fixture.Object) error { return v.Factory.DeleteUnlessProtected(v.Ctx, control.Ref) }))
}

func (v *survey) takeStep(going []*fieldSeries, step int) {
	for _, each := range going {
		next := stop{draft: v.Watch.Spec.Control, control: v.plain[0]}
		next.trial = ledger.Trial{Fault: deep.Fault{Input: deep.Edit, Mishap: deep.Varied, Of: each.field.Name()}.String()}
		next.value, _ = each.field.Path.Get(next.draft.Object.Object)
		if step < len(each.variations) {
			next.draft, next.value = each.variations[step].Draft, each.variations[step].Value
		}
		next.trial.Says, next.trial.Inputs = "with "+each.field.Name()+" "+describeValue(next.value), []string{v.Watch.AsYAML(next.draft)}
		each.began = v.Journal.Seq()
		if step < len(each.variations) {
			next.control = v.CreateControl(fixture.Order{Draft: next.draft, Role: ledger.VariedControl, Announce: func(control *fixture.Object) {
				next.trial.Token = control.Token
				record(v.Stage, next.trial)
			}})
		}

		last := each.fresh
		each.earlier, each.fresh = last, next
		record(v.Stage, each.editTrial(v))
		if !each.isImmutable {
			accepted, err := v.Watch.EditTo(v.Ctx, each.edited, last.draft, next.draft)
			v.Must(err)
			each.isImmutable = !accepted
		}
	}
}

func (f *fieldSeries) editTrial(v *survey) ledger.Trial {
	trial := f.fresh.trial
	trial.Token, trial.Says = f.edited.Token, trial.Says+" by an edit"
	trial.Inputs = slices.Concat([]string{v.Watch.AsYAML(f.earlier.draft)}, trial.Inputs)
	return trial
}

func describeValue(value any) string {
	const longest = 40
	switch text, _ := json.Marshal(value); {
	case value == nil:
		return "removed"
	case len(text) > longest:
		return "set"
	default:
		return "set to " + string(text)
	}
}

func (v *survey) compare(going []*fieldSeries, step int) {
	// The first try only picks what is worth a second. That allows for a slow retry, until the check has failed anyway.
	var mustLast time.Duration
	if going[0].firstTry != nil {
		mustLast = v.mustLast
	}
	trials := lasting(v.Stage, "edited objects to get the children of new ones", mustLast, func(h *history.History) (trials []ledger.Trial) {
		for _, each := range going {
			trials = append(trials, each.differences(v, h)...)
		}
		return trials
	})
	for _, each := range going {
		for _, trial := range trials {
			if trial.Fault == each.fresh.trial.Fault {
				v.excuseWhatIsImmutable(each, trial)
				each.found = append(each.found, trial)
				if each.firstTry != nil && fails(trial) {
					v.mustLast = v.Limits().Window
				}
			}
		}
		rounds.Read(v.Stage, func(h *history.History) *fieldSeries { return each.noteEffect(v, h, step) })
	}
}

// differences has none where the operator says that it does not serve an object.
func (f *fieldSeries) differences(v *survey, h *history.History) (trials []ledger.Trial) {
	if f.fresh.control == nil {
		return nil
	}
	fresh, edited := h.Copy(f.fresh.control.Token), h.Copy(f.edited.Token)
	wanted, got := stateOf(v.Stage, h, f.fresh.control), stateOf(v.Stage, h, f.edited)
	// The profile's `ready` may look at another condition than the one that objects.
	if evidence.Declines(h, fresh, f.began) || evidence.InvalidChild(h, fresh, f.began) != nil && wanted.HasOtherConditions(stateOf(v.Stage, h, v.plain[0])) {
		return nil
	}
	trial := f.fresh.trial
	if trial.Differences = refusedChild(h, fresh, f.began); trial.Differences == nil {
		isDeclined := evidence.Declines(h, edited, f.began) || got.HasOtherConditions(wanted)
		if f.isImmutable || f.earlier.control == nil || isDeclined || evidence.Declines(h, h.Copy(f.earlier.control.Token), 0) {
			return nil
		}
		trial = f.editTrial(v)
		trial.Differences = refusedChild(h, edited, f.began)
		// One that was created as paused has no children to compare.
		if trial.Differences == nil && len(wanted.Children()) > 0 {
			trial.Differences = deep.Stale(stateOf(v.Stage, h, f.earlier.control), wanted, got)
			f.excuseUnsetReplicas(trial.Differences)
		}
	}
	trial.Differences = slices.DeleteFunc(trial.Differences, func(d ledger.Difference) bool { return f.firstTry != nil && !f.differedBefore(d) })
	if len(trial.Differences) == 0 {
		return nil
	}
	return []ledger.Trial{trial}
}

// excuseUnsetReplicas is for Kubernetes' way of leaving them to an autoscaler.
func (f *fieldSeries) excuseUnsetReplicas(differences []ledger.Difference) {
	for i, difference := range differences {
		if difference.Path == "/spec/replicas" && f.fresh.value == nil {
			differences[i].Excuse = "with none given, it may leave them to an autoscaler"
		}
	}
}

func (f *fieldSeries) differedBefore(d ledger.Difference) bool {
	return slices.ContainsFunc(f.firstTry, func(trial ledger.Trial) bool {
		return slices.ContainsFunc(trial.Differences, func(other ledger.Difference) bool {
			return other.Object.GroupResource() == d.Object.GroupResource() && other.Path == d.Path && other.Op == d.Op
		})
	})
}

// excuseWhatIsImmutable takes a child as a whole, since it would have to be replaced for one such field.
func (v *survey) excuseWhatIsImmutable(f *fieldSeries, trial ledger.Trial) {
	immutable := sets.New[ledger.Ref]()
	for _, difference := range trial.Differences {
		if difference.Path == "" || immutable.Has(difference.Object) || f.firstTry == nil {
			continue
		}
		mayChange, err := v.Factory.MayTakeOver(v.Ctx, difference.Object, difference.Path, f.edited, f.fresh.control)
		if v.Must(err); !mayChange {
			immutable.Insert(difference.Object)
		}
	}
	for i, difference := range trial.Differences {
		if difference.Excuse == "" && immutable.Has(difference.Object) {
			trial.Differences[i].Excuse = "the API server does not let that change"
		}
	}
}

func (f *fieldSeries) noteEffect(v *survey, h *history.History, step int) *fieldSeries {
	if step == 0 {
		kinds := sets.New[repetition.Kind]()
		for _, w := range childWrites(h, f.edited, f.began) {
			kinds.Insert(repetition.KindOf(w))
		}
		f.effort = kinds.Len()
	}
	if f.fresh.control == nil || f.fresh.control == v.plain[0] || f.hadEffect {
		return f
	}
	var plain []deep.Outcome
	for _, control := range v.plain {
		plain = append(plain, deep.Outcome{After: stateOf(v.Stage, h, control).Children()})
	}
	differences := deep.Compare(plain, deep.Outcome{After: stateOf(v.Stage, h, f.fresh.control).Children()})
	f.hadEffect = len(differences) > 0 || evidence.Declines(h, h.Copy(f.fresh.control.Token), f.began)
	return f
}

// resync shows a value that the operator never finds as it wants it, or a map that it writes in another order each time.
// Only the controls for which a pass changes a child get the further passes that the rule needs.
func (v *survey) resync(going []*fieldSeries) {
	const passesForMaps, passesInAll = 3, 6
	due := slices.DeleteFunc(slices.Clone(going), func(each *fieldSeries) bool {
		return each.fresh.control == nil || each.fresh.control == v.plain[0] || each.firstTry != nil
	})
	began := v.Journal.Seq()
	for pass := 1; pass <= passesInAll && len(due) > 0; pass++ {
		for _, each := range due {
			sendResync(v.Stage, each.fresh.control)
		}
		v.SettleUnprobed()
		due = slices.DeleteFunc(due, func(each *fieldSeries) bool {
			// One order may follow itself by chance.
			entries, _ := each.fresh.value.(map[string]any)
			isChanged := func(h *history.History) bool { return len(childWrites(h, each.fresh.control, began)) > 0 }
			return (pass >= passesForMaps || len(entries) < fields.Entries) && !rounds.Read(v.Stage, isChanged)
		})
	}
}
