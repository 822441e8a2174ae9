package judge

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

const (
	// escalationRounds is more turns than two operators need to settle on one object.
	escalationRounds = 8
	// refusedRounds is enough where the turns end in a refusal.
	refusedRounds = 2
)

// escalationFindings finds the operator and a neighbour outbidding each other on one object.
func escalationFindings(h *history.History) []Finding {
	if len(h.Neighbours) == 0 {
		return nil
	}
	found := collector{h: h}
	for _, c := range h.Copies {
		for _, member := range c.Members {
			turns, sizes := escalation(h, member)
			if c.Role != ledger.Control || member.Related[0] != c || turns == nil {
				continue
			}
			finding := Finding{Check: checkNeighbours, Sizes: sizes, Message: fmt.Sprintf(
				"%s and a neighbour grew each other's writes from %s to %s with no new input, on %s",
				h.Operator, policy.Bytes(sizes[0]), policy.Bytes(slices.Max(sizes)), objectOf(h, member.Ref))}
			for _, w := range turns {
				found.add(w, finding)
			}
		}
	}
	return found.done()
}

// escalation returns the writes to an object, and the size of each of the operator's
// answers to a neighbour, if those kept growing between two of the harness's steps.
func escalation(h *history.History, object *history.Object) (turns []*history.Write, sizes []int) {
	input, answering := 0, false
	for _, w := range object.Writes {
		if latest := latestInput(w); latest != input {
			if escalated(turns, sizes) {
				break
			}
			input, turns, sizes, answering = latest, nil, nil, false
		}
		if w.Stored() == nil && !w.Response.TooLarge {
			continue
		}
		turns = append(turns, w)
		if w.Operator != h.Operator {
			answering = true
		} else if answering && addsBytes(w) {
			sizes, answering = append(sizes, w.Bytes), false
		}
	}
	if !escalated(turns, sizes) {
		return nil, nil
	}
	return turns, sizes
}

// addsBytes spares an operator whose updates are large only because they carry the neighbour's data.
func addsBytes(w *history.Write) bool {
	stored := w.Stored()
	return stored == nil || stored.Previous != nil && stored.Bytes > stored.Previous.Bytes
}

func latestInput(w *history.Write) int {
	latest := 0
	for _, c := range w.Related {
		for _, step := range c.Steps {
			if step.Entry.Began < w.Seq {
				latest = max(latest, step.Seq)
			}
		}
	}
	return latest
}

func escalated(turns []*history.Write, sizes []int) bool {
	if len(sizes) < refusedRounds {
		return false
	}
	if slices.ContainsFunc(turns, func(w *history.Write) bool { return w.Response.TooLarge }) {
		return slices.Max(sizes)-sizes[0] > growthSlack
	}
	return len(sizes) >= escalationRounds && slices.Max(sizes[len(sizes)*2/3:])-middleMax(sizes) > growthSlack
}
