package rule

import (
	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Run is a history while it is judged once. It remembers what several rules work from.
type Run struct {
	*history.History
	// Copies leaves out those of scenarios that were started again. Their writes are still judged.
	Copies  []*history.Copy
	builtIn map[string]Check
	waived  map[string]bool
	results map[*int]any
	// These remember what each field and each text is in a signature.
	generalFields, generalTexts map[string]string
}

// NewRun must not outlive the call that was given the history.
func NewRun(h *history.History, families []Family) *Run {
	run := &Run{History: h, builtIn: map[string]Check{}, waived: map[string]bool{}, results: map[*int]any{}}
	run.Copies = lists.Where(h.Copies, func(c *history.Copy) bool { return !c.Refuted })
	run.generalFields, run.generalTexts = map[string]string{}, map[string]string{}
	for _, family := range families {
		for _, check := range family.Checks {
			run.builtIn[check.ID] = check
		}
	}
	for _, remark := range h.Remarks {
		if remark.Entry.Kind == ledger.Waived {
			run.waived[remark.Entry.Check] = true
		}
	}
	return run
}

// BuiltIn returns one of handsoff's own checks, and whether the id names one.
func (r *Run) BuiltIn(id string) (Check, bool) {
	check, found := r.builtIn[id]
	return check, found
}

// Waived reports whether a check's findings are set aside, as by the profile's `skip`.
func (r *Run) Waived(id string) bool { return r.waived[id] }

// Once has a function computed at most once for each Run. Callers must not change its result.
func Once[T any](compute func(*Run) T) func(*Run) T {
	key := new(int)
	return func(run *Run) T {
		result, known := run.results[key].(T)
		if !known {
			result = compute(run)
			run.results[key] = result
		}
		return result
	}
}

// CopiesOf lists those of a check's scenario.
func (r *Run) CopiesOf(check string) []*history.Copy {
	return lists.Where(r.Copies, func(c *history.Copy) bool { return c.Check == check })
}

// Answered lists all the operator's writes that have their answer. Callers must not change the list.
func (r *Run) Answered() []*history.Write { return answered(r) }

var answered = Once(func(run *Run) []*history.Write { return run.OwnWrites(run.Writes) })

// Results lists the operator's writes whose result has been seen. Those to someone else's object under a child's name are for collision/name alone.
func (r *Run) Results() []*history.Write { return results(r) }

var results = Once(func(run *Run) []*history.Write {
	return lists.Where(run.Answered(), func(w *history.Write) bool { return run.Observed(w) && w.Part != ledger.Foreign })
})

// ObjectOf names an object for a finding.
func (r *Run) ObjectOf(ref ledger.Ref) Object { return ObjectOf(r.History, ref) }

// TrialOf returns the one that a copy was under at an entry, or else its first, and whether it has any.
func (r *Run) TrialOf(c *history.Copy, seq int) (trial ledger.Trial, found bool) {
	for _, each := range r.Trials {
		if each.Entry.Token == c.Token && each.Entry.Differences == nil && (!found || each.Seq < seq) {
			trial, found = each.Entry, true
		}
	}
	return trial, found
}
