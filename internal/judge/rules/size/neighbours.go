package size

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/growth"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	// escalationRounds is more turns than two operators need to settle on one object.
	escalationRounds = 8
	// refusedRounds is enough where the turns end in a refusal.
	refusedRounds = 2
)

// escalations finds the operator and a neighbour outbidding each other on one object.
var escalations = rule.Once(func(run *rule.Run) []rule.Finding {
	if len(run.Neighbours) == 0 {
		return nil
	}
	found := run.NewCollector()
	for _, c := range run.Copies {
		for _, member := range c.Members {
			turns, sizes := escalation(run, member)
			if c.Role != ledger.Control || member.Related[0] != c || turns == nil {
				continue
			}
			finding := rule.Finding{Sizes: sizes, Message: fmt.Sprintf(
				"%s and a neighbour grew each other's writes from %s to %s with no new input, on %s",
				run.Operator, policy.Bytes(sizes[0]), policy.Bytes(slices.Max(sizes)), run.ObjectOf(member.Ref))}
			for _, w := range turns {
				found.Add(w, finding)
			}
		}
	}
	return found.Findings()
})

// escalation returns the writes to an object, and the size of each of the operator's
// answers to a neighbour, if those kept growing between two of the harness's steps.
func escalation(run *rule.Run, object *history.Object) (turns []*history.Write, sizes []int) {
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
		if w.Operator != run.Operator {
			answering = true
		} else if answering && w.AddsBytes() {
			// An update that is large only because it carries the neighbour's data adds nothing.
			sizes, answering = append(sizes, w.Bytes), false
		}
	}
	if !escalated(turns, sizes) {
		return nil, nil
	}
	return turns, sizes
}

func latestInput(w *history.Write) int {
	latest := 0
	for _, c := range w.Related {
		latest = max(latest, c.LastInputBefore(w.Seq).Seq)
	}
	return latest
}

func escalated(turns []*history.Write, sizes []int) bool {
	if len(sizes) < refusedRounds {
		return false
	}
	if slices.ContainsFunc(turns, func(w *history.Write) bool { return w.Response.TooLarge }) {
		return slices.Max(sizes)-sizes[0] > growth.Slack
	}
	middleThird, lastThird := sizes[len(sizes)/3:len(sizes)*2/3], sizes[len(sizes)*2/3:]
	return len(sizes) >= escalationRounds && slices.Max(lastThird)-slices.Max(middleThird) > growth.Slack
}

func describeNeighbours(run *rule.Run, _ rule.Evidence) string {
	return "its writes came to rest beside " + english.WordSeries(run.Neighbours, "and")
}

func idleNeighbours(run *rule.Run, _ string) (reasons []string) {
	for _, neighbour := range run.Neighbours {
		met := func(c *history.Copy) bool { return c.Role == ledger.Control && evidence.WroteTo(c, neighbour) }
		if !slices.ContainsFunc(run.Copies, met) {
			reasons = append(reasons, neighbour+" wrote to no control")
		}
	}
	return reasons
}

func exitedNeighbour(run *rule.Run) (doubt string) {
	for _, neighbour := range run.Neighbours {
		doubt = cmp.Or(evidence.Exited(run.History, neighbour), doubt)
	}
	return doubt
}
