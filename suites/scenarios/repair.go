package scenarios

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/timestamps"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var repair = []rounds.Scenario{
	{ID: "repair/deleted-child", Says: "a child that is deleted comes back", Run: harmedChildren("with a child deleted", deleteChild)},
	{ID: "repair/changed-child", Says: "a child that is changed is put back", Run: harmedChildren("with a child changed", changeChild)},
	{ID: "repair/recreated", Says: "an object that is made again under its name is served again", Run: recreated},
}

// damage is what was done to one child.
type damage struct {
	ledger.Difference
	isRepaired rounds.Condition
}

// harm returns nil if it cannot be done to the child.
type harm func(s *rounds.Stage, control *fixture.Object, child ledger.Ref) *damage

func deleteChild(s *rounds.Stage, control *fixture.Object, child ledger.Ref) *damage {
	began := s.Journal.Seq()
	s.Must(s.Factory.DeleteUnlessProtected(s.Ctx, child))
	return &damage{ledger.Difference{Object: child, Op: ledger.Remove}, func(h *history.History) bool {
		// Its successor may have another name.
		return slices.ContainsFunc(h.OwnWrites(h.Copy(control.Token).Writes), func(w *history.Write) bool {
			return w.Seq > began && w.Created() && w.Object.GroupResource() == child.GroupResource() && (w.Target.Ref == child || len(w.Target.Writes) == 1)
		})
	}}
}

func changeChild(s *rounds.Stage, _ *fixture.Object, child ledger.Ref) *damage {
	drift, err := s.Factory.MakeDrift(s.Ctx, child)
	if s.Must(err); drift.Path == "" {
		return nil
	}
	return &damage{ledger.Difference{Object: child, Path: drift.Path, Op: ledger.Replace}, func(*history.History) bool {
		stored := s.Factory.Observer.Stored(child)
		return stored == nil || !drift.IsIn(stored)
	}}
}

// maxHarmed keeps the rounds few for an operator that makes dozens of children.
const maxHarmed = 10

// longestResync is controller-runtime's period, with its jitter.
const longestResync = 11 * time.Hour

// harmedChildren is for an operator that does not watch a kind of child. What not even an edit or a restart
// brings back, such as a Job that has run, the operator does not want back.
func harmedChildren(says string, do harm) func(*rounds.Stage) {
	return func(s *rounds.Stage) {
		needsSeveralControls(s)
		if len(ownChildren(s, s.Watch.Model)) == 0 {
			s.Skip(s.Operator() + " makes no child for one object alone")
		}
		r := &repairs{Stage: s, do: do}
		surviving(s, r.harmEach)

		s.Until(rounds.AfterWindow)
		unnoticed := r.unrepaired(r.pending)
		if len(unnoticed) == 0 {
			return
		}
		s.Must(s.Factory.Annotate(s.Ctx, r.control))
		s.Until(rounds.Ending)
		// An edit that rewrites that part of a child anyway would show nothing.
		for _, d := range r.unrepaired(unnoticed) {
			if editRewrites(s, d.Difference) {
				unnoticed = slices.DeleteFunc(unnoticed, func(other *damage) bool { return other == d })
			}
		}
		s.Edit(r.control)
		s.Settle()
		wanted := slices.DeleteFunc(unnoticed, func(d *damage) bool { return !rounds.Read(s, d.isRepaired) })
		if len(wanted) == 0 {
			return
		}
		for _, difference := range r.leaveToTimers(wanted) {
			record(s, ledger.Trial{Says: says, Token: r.control.Token, Differences: []ledger.Difference{difference}})
		}
	}
}

// editRewrites reports whether the edits of the model have made a child of that kind anew, or written the same part of one.
func editRewrites(s *rounds.Stage, harmed ledger.Difference) bool {
	return rounds.Read(s, func(h *history.History) bool {
		edit, _ := h.Copy(s.Watch.Model.Token).Step(ledger.Edit)
		return slices.ContainsFunc(childWrites(h, s.Watch.Model, edit.Entry.Began), func(w *history.Write) bool {
			isSamePart := func(change ledger.Change) bool {
				return harmed.Path != "" && change.Path.Keys()[0] == harmed.Path.Keys()[0]
			}
			return w.Object.GroupResource() == harmed.Object.GroupResource() && (w.Created() || slices.ContainsFunc(w.Changes(), isSamePart))
		})
	})
}

type repairs struct {
	*rounds.Stage
	do      harm
	control *fixture.Object
	// pending is what was not repaired at once.
	pending []*damage
}

// harmEach takes one child in each round, as the event of one would have the operator repair all.
func (r *repairs) harmEach() {
	r.control, r.pending = workingControl(r.Stage, fixture.Order{Alone: true}), nil
	r.control.Excused = true
	firsts, others := onePerKind(ownChildren(r.Stage, r.control))
	var missed []*damage
	for _, child := range slices.Concat(firsts, others)[:min(len(firsts)+len(others), maxHarmed)] {
		done := r.harmAll([]*damage{{Difference: ledger.Difference{Object: child}}})
		r.Settle()
		missed = append(missed, r.unrepaired(done)...)
	}
	stillMissed := r.unrepaired(missed)
	repairedByChance := slices.DeleteFunc(missed, func(d *damage) bool { return slices.Contains(stillMissed, d) })
	r.pending = append(stillMissed, r.harmAll(repairedByChance)...)
}

func (r *repairs) harmAll(earlier []*damage) (done []*damage) {
	for _, each := range earlier {
		if r.Factory.Observer.Stored(each.Object) == nil {
			continue
		}
		if d := r.do(r.Stage, r.control, each.Object); d != nil {
			done = append(done, d)
		}
	}
	return done
}

func (r *repairs) unrepaired(all []*damage) []*damage {
	return slices.DeleteFunc(slices.Clone(all), func(d *damage) bool { return rounds.Read(r.Stage, d.isRepaired) })
}

// leaveToTimers does the damage again where the clock is moved, to see whether anything but an edit or a restart would repair it.
// That takes a new control, since the edit may have made a child obsolete.
func (r *repairs) leaveToTimers(wanted []*damage) (differences []ledger.Difference) {
	again := map[*damage]*damage{}
	if r.Journal.Clock.Ahead() > 0 && r.Profile.Idle >= longestResync {
		r.Until(rounds.BeforeTimers)
		control := workingControl(r.Stage, fixture.Order{Alone: true})
		control.Excused = true
		children := ownChildren(r.Stage, control)
		for _, d := range wanted {
			if child, found := likeliest(children, fixture.Counterpart(d.Object, r.control, control)); found {
				again[d] = r.do(r.Stage, control, child)
			}
		}
		r.Until(rounds.AfterTimers)
	}
	timersFired := rounds.Read(r.Stage, func(h *history.History) bool { return h.Clock.Obstacle == "" })
	for _, d := range wanted {
		switch {
		case again[d] == nil || !timersFired:
			d.Excuse = "it took an edit or a restart to repair that"
		case rounds.Read(r.Stage, again[d].isRepaired):
			d.Excuse = "it took a timer, an edit or a restart to repair that"
		default:
			d.Cause = "an edit or a restart repairs that, but nothing else did in " + timestamps.Roughly(r.Profile.Idle)
		}
		differences = append(differences, d.Difference)
	}
	return differences
}

// likeliest finds a child by its name, or by its kind where the name is generated and it is the only one.
func likeliest(children []ledger.Ref, wanted ledger.Ref) (child ledger.Ref, found bool) {
	if slices.Contains(children, wanted) {
		return wanted, true
	}
	alike := slices.DeleteFunc(slices.Clone(children), func(each ledger.Ref) bool { return each.GroupResource() != wanted.GroupResource() })
	if len(alike) != 1 {
		return child, false
	}
	return alike[0], true
}

// ownChildren leaves out those that other copies use, those that act on the whole cluster, and those that take others along or cannot go.
func ownChildren(s *rounds.Stage, control *fixture.Object) []ledger.Ref {
	return s.Members(control, func(h *history.History, member *history.Object) bool {
		holdsMore := member.Is("namespaces") || member.Is("persistentvolumeclaims") || member.Is("persistentvolumes")
		return rounds.IsChild(h, member) && !member.Shared && !holdsMore && !slices.Contains(clusterMachinery, member.Group)
	})
}
