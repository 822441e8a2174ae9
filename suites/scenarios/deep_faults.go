package scenarios

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/run/fixture"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// trial is a subject while its fault is in force.
type trial struct {
	injector
	*subject
	// struckAt is the entry before the write that met the fault, or 0.
	struckAt atomic.Int64
	// held is closed to let go the requests that the fault holds up.
	held chan struct{}
	// expired are the watches that it has ended.
	expired []*history.View
}

// try injects a fault, and returns once the operator is back to its usual state or has had two windows for that.
func (in injector) try(fault deep.Fault) *subject {
	t := &trial{injector: in, subject: &subject{fault: fault}, held: make(chan struct{})}
	resume := sync.OnceFunc(func() { close(t.held) })
	defer resume()
	if fault.Mishap.IsDisturbance() {
		t.disturb()
	} else {
		in.give(t.subject, t.arm)
	}
	// Where it ends up is for the comparison to say.
	t.control.Excused = true

	switch patience := 2 * in.Limits().Window; fault.Mishap {
	case deep.Expired:
		resume()
		t.awaitNewWatches()
	case deep.Killed:
		// The operator is held at its next write, so no rest can come before the kill.
		if in.HoldRound("the write after which it is killed", patience, t.hasLanded) {
			in.Must(in.Restart(in.Ctx, 0, func() error {
				in.Undisturb()
				resume()
				return nil
			}))
		}
		in.Undisturb()
		resume()
	}
	in.Settle()
	lasting(in.Stage, "the usual end state, "+fault.Says(), 2*in.Limits().Window, func(h *history.History) []ledger.Difference {
		return in.differences(h, t.subject)
	})
	in.Undisturb()
	t.struck, t.ended = t.struckAt.Load() > 0, in.Journal.Now()
	return t.subject
}

func (t *trial) strike(token string) {
	if t.struckAt.CompareAndSwap(0, int64(t.Journal.Seq())) {
		t.record(t.subject, token, nil)
	}
}

func (t *trial) hasLanded(h *history.History) bool {
	struck := int(t.struckAt.Load())
	return struck > 0 && evidence.Reaction(h, h.Copy(t.control.Token), struck) != nil && evidence.Recorded(h, h.Last.Seq) == ""
}

var errKilled = errors.New("the operator was killed before this request")

// arm sets the fault up for a control.
func (t *trial) arm(control *fixture.Object) {
	mishap, token, writes := t.fault.Mishap, control.Token, 0
	if mishap == deep.Expired {
		t.expireWatches(token)
		return
	}
	t.DisturbWrites(token, func(request ledger.Request) (fault recorder.Fault, err error) {
		switch writes++; {
		case mishap == deep.Slow:
			fault.Delay = deep.Delay(t.Faults.Seed)
		case mishap == deep.Killed && t.struckAt.Load() > 0:
			// Stopping it takes a moment, in which it must make no further write for the copy.
			<-t.held
			return fault, errKilled
		case t.struckAt.Load() > 0, writes < t.fault.Write, mishap == deep.Conflict && !deep.CanConflict(request.Verb):
			return fault, nil
		case mishap == deep.Conflict:
			// A real conflict comes with a newer version, whose event an operator may rightly wait for.
			err = t.StepFirst(request.Object, t.Factory.Touch)
		}
		t.strike(token)
		fault.Lose = mishap == deep.Lost
		fault.Status, _ = strconv.Atoi(string(mishap)) // The others have no status.
		return fault, err
	})
}

// expireWatches ends the operator's watches of the kind, keeps it from new ones while the input is sent, and then refuses to continue them.
func (t *trial) expireWatches(token string) {
	resource := t.Watch.Resource.GroupResource()
	var ended sync.Map
	scopeOf := func(request ledger.Request) string {
		return fmt.Sprint(request.Object, request.LabelSelector, request.FieldSelector)
	}
	t.Disturb(func(request ledger.Request) (fault recorder.Fault, _ error) {
		if request.Object.GroupResource() == resource && (request.Verb == "list" || request.Verb == "watch") {
			<-t.held
			if _, wasEnded := ended.LoadAndDelete(scopeOf(request)); wasEnded && request.From > 0 {
				fault.Status = http.StatusGone
			}
		}
		return fault, nil
	})
	t.expired = history.Read(t.Journal, t.openWatches)
	for _, watch := range t.expired {
		ended.Store(scopeOf(watch.Request), true)
		t.EndWatch(watch.Seq)
		t.strike(token)
	}
	t.Within("the recorder to end a watch", t.Limits().Timeout, func(*history.History) bool {
		return !slices.ContainsFunc(t.expired, (*history.View).Open)
	})
}

func (t *trial) openWatches(h *history.History) []*history.View {
	return evidence.OpenWatches(h.Process(h.Operator), t.Watch.Resource.GroupResource())
}

// maxBackOff is client-go's longest pause before a new list. The pause doubles with each expired watch, so it uses up no timeout.
const maxBackOff = time.Minute

func (t *trial) awaitNewWatches() {
	what := fmt.Sprintf("%s to watch %s again", t.Operator(), t.Watch.Resource.GroupResource())
	t.Within(what, maxBackOff+t.Limits().Timeout, func(h *history.History) bool { return len(t.openWatches(h)) >= len(t.expired) })
}
