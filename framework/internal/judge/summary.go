package judge

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// describeConduct words the pass of a check of the later families, or returns "" for any other.
func describeConduct(h *history.History, check string) string {
	switch family := ledger.FamilyOf(check); {
	case check == CheckQuietIdle:
		return fmt.Sprintf("its writes stopped in %.1f s with no input", longestInterval(h))
	case check == checkEventsIdle:
		return fmt.Sprintf("its Events stopped in %.1f s with no input", longestInterval(h))
	case check == checkWritesPerChange:
		return describeReactions(h)
	case check == checkEventsPerChange:
		events := slices.DeleteFunc(operatorWrites(h, h.Writes), func(w *history.Write) bool { return !w.Object.IsEvent() })
		return english.Plural(len(events), "Event", "") + " in the whole run"
	case check == checkSlowRounds:
		return "its writes stopped although replies took over a second"
	case family == "preserve":
		planted, writes := plantedBy(h, check)
		if planted == 0 {
			return "no update dropped a field of the sample"
		}
		return fmt.Sprintf("%s of another writer survived %s", english.Plural(planted, "field", ""), english.Plural(writes, "write", ""))
	case check == checkResidueMarks:
		return "it left no mark on a former match"
	case family == "residue":
		return "no finalizer of its own held the deleted control"
	case check == checkSecretWrites:
		return "the marker was in no write but to a Secret's data"
	case check == checkSecretLogs:
		return "the marker was nowhere in its log"
	case check == checkUnchanged:
		return "the restart changed no control, companion or child"
	case check == checkCatchUp:
		return "it reacted as usual to what changed while it was down"
	case check == checkRefused:
		return "RBAC refused nothing that the profile does not expect"
	case check == checkUnused:
		return "it used all that " + english.Plural(len(h.Grants), "role grants", "roles grant")
	case family == "deep":
		return fmt.Sprintf("the same end state after each of %s, from seed %d", english.Plural(faultsOf(h, check), "fault", ""), h.Seed)
	}
	return ""
}

func faultsOf(h *history.History, check string) int {
	return len(slices.DeleteFunc(slices.Clone(h.Trials), func(trial history.Stamped[ledger.Trial]) bool { return trial.Entry.Check != check }))
}

func longestInterval(h *history.History) (seconds float64) {
	started, _ := h.Phase(ledger.PhaseIdle)
	for i := 1; i < len(h.Intervals); i++ {
		if h.Intervals[i].Seq > started.Seq {
			seconds = max(seconds, (h.Intervals[i].At - h.Intervals[i-1].At).Seconds())
		}
	}
	return seconds
}

// describeReactions leaves out the writes that quiet/idle is charged with.
func describeReactions(h *history.History) string {
	u, most, aside := conductOf(h).unrest(), 0, ""
	looping := habitsOf(u.loops)
	for _, s := range u.all {
		if looping[s.habit()] {
			aside = ", its loop aside"
		} else if s.copy != nil && s.target != nil {
			most = max(most, len(s.beats))
		}
	}
	return "at most " + english.Plural(most, "write", "") + " to one object for one change" + aside
}

// plantedBy counts the fields that a check planted, and the operator's later writes to their objects.
func plantedBy(h *history.History, check string) (fields, writes int) {
	for _, c := range h.Copies {
		for _, member := range c.Members {
			first := 0
			for _, step := range slices.Backward(member.Steps) {
				if c.Check == check && step.Seq > c.Seq && len(step.Entry.Planted) > 0 {
					fields, first = fields+len(step.Entry.Planted), step.Entry.Began
				}
			}
			for _, w := range member.Writes {
				if first > 0 && w.Seq > first && w.Operator == h.Operator {
					writes++
				}
			}
		}
	}
	return fields, writes
}
