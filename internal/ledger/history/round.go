package history

import (
	"slices"
	"sort"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Round is one step of each running scenario, and the wait for rest that follows.
type Round struct {
	// Began is the rest before it. Ended is zero for the last round, which is still open.
	Began, Ended Moment
	ledger.Rest
	// Steps are those that sent something.
	Steps []Stamped[ledger.Step]
	// Starts says that a process of the operator was started in it.
	Starts bool
}

// HasInput reports whether the operator was given anything to do.
func (r *Round) HasInput() bool { return r.Starts || len(r.Steps) > 0 }

// Holds reports whether an entry lies in the round.
func (r *Round) Holds(seq int) bool {
	return seq > r.Began.Seq && (r.Ended.Seq == 0 || seq <= r.Ended.Seq)
}

// StepsOn counts the round's steps on a copy's objects.
func (r *Round) StepsOn(c *Copy) (count int) {
	for _, step := range slices.Backward(c.Steps) {
		if step.Seq < r.Began.Seq {
			break
		}
		if r.Holds(step.Seq) && step.Entry.Action.Sends() {
			count++
		}
	}
	return count
}

// HasRounds is false for a ledger of format 1, whose checks each acted at their own pace.
func (h *History) HasRounds() bool { return h.Format != 1 }

// IsAfterSkip reports whether an entry lies in the time that passes at the end of a run, or after it.
func (h *History) IsAfterSkip(seq int) bool { return len(h.Skips) > 0 && seq > h.Skips[0].Seq }

// SkipsBefore counts those that precede an entry.
func (h *History) SkipsBefore(seq int) int {
	return sort.Search(len(h.Skips), func(i int) bool { return h.Skips[i].Seq > seq })
}

// OpenRound returns the one that is under way.
func (h *History) OpenRound() *Round { return h.Rounds[len(h.Rounds)-1] }

// RoundOf returns the round that an entry lies in.
func (h *History) RoundOf(seq int) *Round {
	next := sort.Search(len(h.Rounds), func(i int) bool { return h.Rounds[i].Began.Seq >= seq })
	return h.Rounds[max(0, next-1)]
}

// TouchesOnlyDecoys reports whether a round gave the operator input, and none that it should act on.
func (h *History) TouchesOnlyDecoys(r *Round) bool {
	touchesMore := func(step Stamped[ledger.Step]) bool {
		object := h.Object(step.Entry.Object)
		if object.Copy == nil {
			return !object.Is("namespaces")
		}
		return object.Copy.Role != ledger.Decoy
	}
	return !r.Starts && len(r.Steps) > 0 && !slices.ContainsFunc(r.Steps, touchesMore)
}

func (h *History) addRest(rest ledger.Rest) {
	ended := h.OpenRound()
	ended.Ended, ended.Rest = h.Last, rest
	h.Rounds = append(h.Rounds, &Round{Began: h.Last})
}

// addRefutation takes back what the checks' scenarios have shown so far. Their writes stay, as do their decoys.
func (h *History) addRefutation(refutation ledger.Refutation) {
	isRefuted := func(check string) bool { return slices.Contains(refutation.Checks, check) }
	for _, c := range h.Copies {
		c.Refuted = c.Refuted || c.Role != ledger.Decoy && isRefuted(c.Check)
	}
	h.Evidence = slices.DeleteFunc(h.Evidence, func(held Stamped[ledger.Evidence]) bool { return isRefuted(held.Entry.Check) })
	h.Remarks = slices.DeleteFunc(h.Remarks, func(remark Stamped[ledger.Remark]) bool { return isRefuted(remark.Entry.Check) })
}
