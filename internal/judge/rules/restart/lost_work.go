package restart

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// refusalsID is the check for an operator that does not try again. It injects the refusals that here came by themselves.
const refusalsID = "deep/refusals"

// lostWork finds the controls for which the restart only made up for a write that had been refused, each with that write.
func (r restart) lostWork(run *rule.Run, afterwards []*history.Write) map[*history.Copy]*history.Write {
	lost := map[*history.Copy]*history.Write{}
	for _, w := range afterwards {
		// A status write does not make up for one to the object, nor the other way round.
		earlier := slices.DeleteFunc(run.OwnWrites(w.Target.Writes), func(other *history.Write) bool {
			return other.Seq > r.Seq || other.Subresource != w.Subresource
		})
		c := w.SoleCopy()
		if len(earlier) == 0 || lost[c] != nil {
			continue
		}
		last, input := earlier[len(earlier)-1], c.LastInputBefore(r.Seq)
		// A conflict that follows a write which got through is an echo from a stale cache, and needs no retry.
		gotThrough := slices.ContainsFunc(earlier, func(other *history.Write) bool { return other.Seq > input.Entry.Began && other.Alters() })
		if callsForRetry(last) && (!gotThrough || last.Seq > r.lastWindow) {
			lost[c] = last
		}
	}
	return lost
}

// wasGivenUp leaves out a write that was refused within the last window, which may have been waiting for its retry.
// It also leaves out one from before a second showing, which that showing has not brought about.
func (r restart) wasGivenUp(run *rule.Run, refused *history.Write) bool {
	again, shownAgain := run.Phase(ledger.PhaseConfirm)
	return refused.Seq < r.lastWindow && (!shownAgain || r.Seq < again.Seq || refused.Seq > again.Seq)
}

func callsForRetry(w *history.Write) bool {
	status := w.Response.Status
	// To a create, a 409 says that the object is there.
	conflicts := status == http.StatusConflict && w.Verb != "create"
	return conflicts || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func gaveUp(run *rule.Run, refused, repair *history.Write) rule.Finding {
	object := run.ObjectOf(refused.Target.Ref)
	return rule.Finding{
		Check: refusalsID, RestsOnTiming: true, Object: object, Fields: rule.FieldsOf([]*history.Write{repair}),
		Message: fmt.Sprintf("%s lost a change: its %s of %s got a %d and was not tried again, so that stayed stale until a restart %.0f s later",
			run.Operator, refused.Verb, object, refused.Response.Status, (repair.At - refused.At).Seconds()),
	}
}
