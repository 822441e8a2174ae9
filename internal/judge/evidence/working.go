package evidence

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Working checks that a control is in its working state as the harness last left it, and otherwise gives the operator's own words.
// A watch that needs no working state still needs one write that the API server accepted.
func Working(h *history.History, c *history.Copy) string {
	control := fmt.Sprintf("%s %s", h.Kind(c.Object), c.Object.Path())
	needed := h.Policy.Watches[c.Watch].NeedsWorkingState
	if refused := standingRefusals(h, c); len(refused) > 0 && (needed || !anyAccepted(h, c)) {
		return fmt.Sprintf("%s's work on %s does not get through: %s", h.Operator, control, describeRefusal(h, refused[0]))
	}
	if !needed {
		return ""
	}
	if required(c.Self) == nil {
		return "the harness's own watch did not show " + control
	}
	if why := c.Self.Latest().NotWorking; why != "" && c.Self.Exists() && AnswersForStatus(h, c.Watch) {
		return fmt.Sprintf("%s is not in its working state: %s", control, why)
	}
	return ""
}

// Declines reports whether the operator says that it does not serve a control: in its status, or by a Warning Event since an entry.
func Declines(h *history.History, c *history.Copy, after int) bool {
	if latest := c.Self.Latest(); latest != nil && latest.NotWorking != "" && latest.NotWorking != ledger.NoStatus && AnswersForStatus(h, c.Watch) {
		return true
	}
	since := slices.DeleteFunc(h.OwnWrites(c.Writes), func(w *history.Write) bool { return w.Seq <= after })
	// Many operators post one for a conflict, or whenever they cannot reach a pod.
	metConflict := slices.ContainsFunc(since, func(w *history.Write) bool { return w.Response.Status == http.StatusConflict })
	return slices.ContainsFunc(since, func(w *history.Write) bool {
		return w.Warning && (!metConflict || !AnswersForStatus(h, c.Watch)) && !warnsOfAny(h, c.Watch, w.Reason)
	})
}

// warnsOfAny reports whether the run's own controls get a Warning Event with that reason too.
func warnsOfAny(h *history.History, watch int, reason string) bool {
	return slices.ContainsFunc(h.Copies, func(c *history.Copy) bool {
		isAlike := func(w *history.Write) bool { return w.Warning && w.Reason == reason }
		return c.Watch == watch && c.Check == "" && slices.ContainsFunc(c.Writes, isAlike)
	})
}

// WasWorking reports whether a control showed no work in progress before an entry.
func WasWorking(h *history.History, c *history.Copy, seq int) bool {
	before := c.Self.Before(seq)
	return before == nil || before.NotWorking == "" || !AnswersForStatus(h, c.Watch)
}

// AnswersForStatus is false for an operator that only annotates pods, say: whether those run is not its doing.
func AnswersForStatus(h *history.History, watch int) bool {
	return h.Policy.Watches[watch].Ready != "" || slices.ContainsFunc(h.Copies, func(c *history.Copy) bool {
		return c.Watch == watch && c.Role == ledger.Control && slices.ContainsFunc(c.Self.Writes, func(w *history.Write) bool {
			return w.Operator == h.Operator && slices.ContainsFunc(w.Changes(), changesStatus)
		})
	})
}

func changesStatus(change ledger.Change) bool { return change.Path.Within("/status") }

func anyAccepted(h *history.History, c *history.Copy) bool {
	return slices.ContainsFunc(c.Writes, func(w *history.Write) bool {
		return w.Operator == h.Operator && !w.InFlight() && w.Response.OK() && !w.Object.IsEvent()
	})
}

// IsHeld reports whether one of a copy's objects is being deleted, and waits for a finalizer that may be the operator's.
func IsHeld(c *history.Copy) bool {
	return slices.ContainsFunc(c.Members, func(member *history.Object) bool {
		isOperators := func(name string) bool { return !ledger.IsNoOperatorsFinalizer(name) }
		return member.Exists() && member.Latest().Deleting && slices.ContainsFunc(member.Latest().Finalizers, isOperators)
	})
}
