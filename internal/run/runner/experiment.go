package runner

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// experiment is a subject that meets a fault.
type experiment struct {
	subject *subject
	check   string
	fault   deep.Fault
	seed    uint64
	began   time.Duration
	// struck is set once the fault has been injected.
	struck atomic.Bool
	// resume lets go the requests that the fault holds up.
	resume func()
	held   chan struct{}
	// expired counts the watches that the fault ended.
	expired int
}

func (e *experiment) record(token string, differences []ledger.Difference) {
	e.subject.stage.journal.Record(ledger.Entry{Trial: &ledger.Trial{
		Check: e.check, Fault: e.fault.String(), Says: e.fault.Says(), Token: token, Differences: differences,
	}})
}

func (e *experiment) strike(token string) {
	if !e.struck.Load() {
		e.record(token, nil)
		e.struck.Store(true)
	}
}

// arm sets the fault up for the copy with the token.
func (e *experiment) arm(token string) {
	e.subject.stage.faulted = token
	if e.fault.Mishap == deep.Expired {
		e.expireWatches(token)
		return
	}
	s := e.subject.stage
	writes := 0
	s.disturb(onWritesFor(s.journal, token, func(request ledger.Request) (recorder.Fault, error) {
		writes++
		if e.fault.Mishap == deep.Slow {
			e.strike(token)
			return s.wait.delay(deep.Delay(e.seed)), nil
		}
		if e.struck.Load() || writes < e.fault.Write || e.fault.Mishap == deep.Conflict && !deep.CanConflict(request.Verb) {
			return e.afterStrike()
		}
		return e.inject(token, request)
	}))
}

var errKilled = errors.New("the operator was killed before this request")

// afterStrike keeps a doomed operator from any further write for the copy, since stopping it takes a moment.
func (e *experiment) afterStrike() (recorder.Fault, error) {
	if e.fault.Mishap == deep.Killed && e.struck.Load() {
		<-e.held
		return recorder.Fault{}, errKilled
	}
	return recorder.Fault{}, nil
}

func (e *experiment) inject(token string, request ledger.Request) (fault recorder.Fault, err error) {
	if e.fault.Mishap == deep.Conflict {
		// A real conflict comes with a newer version, whose event an operator may rightly wait for.
		s := e.subject.stage
		target, err := s.factory.Find(request.Object)
		if err == nil {
			err = s.factory.Touch(s.ctx, target)
		}
		if err != nil {
			return fault, s.abortOn(err)
		}
	}
	e.strike(token)
	fault.Lose = e.fault.Mishap == deep.Lost
	fault.Status, _ = strconv.Atoi(string(e.fault.Mishap)) // The others have no status.
	return fault, nil
}

func (e *experiment) kill() error {
	s := e.subject.stage
	struck := history.Read(s.journal, func(h *history.History) int { return h.Trials[len(h.Trials)-1].Seq })
	s.await(func(h *history.History, _ time.Duration) string {
		if evidence.Reaction(h, h.Copy(e.subject.control.Token), struck) == nil {
			return "the write after which " + h.Operator + " was to be killed did not arrive"
		}
		return evidence.Recorded(h, h.Last.Seq)
	})
	return s.env.Restart(s.ctx, 0, func() error {
		s.leave()
		e.resume()
		return nil
	})
}

// expireWatches ends the operator's watches of the kind, keeps it from new ones until resume, and then refuses to continue them.
func (e *experiment) expireWatches(token string) {
	s := e.subject.stage
	resource := s.watch.Resource.GroupResource()
	var ended sync.Map
	scopeOf := func(request ledger.Request) string {
		return fmt.Sprint(request.Object, request.LabelSelector, request.FieldSelector)
	}
	s.disturb(func(request ledger.Request) (fault recorder.Fault, _ error) {
		if request.Object.GroupResource() == resource && (request.Verb == "list" || request.Verb == "watch") {
			<-e.held
			_, wasEnded := ended.LoadAndDelete(scopeOf(request))
			if wasEnded && request.From > 0 {
				fault.Status = http.StatusGone
			}
		}
		return fault, nil
	})
	watches := history.Read(s.journal, func(h *history.History) []*history.View {
		return evidence.OpenWatches(h.Process(h.Operator), resource)
	})
	e.expired = len(watches)
	for _, watch := range watches {
		ended.Store(scopeOf(watch.Request), true)
		s.env.EndWatch(watch.Seq)
		e.strike(token)
	}
	s.await(func(*history.History, time.Duration) string {
		if slices.ContainsFunc(watches, (*history.View).Open) {
			return "the recorder did not end a watch"
		}
		return ""
	})
}

// awaitNewWatches sits out the operator's back-off. The earlier experiments have made that long, so it uses up no timeout.
func (e *experiment) awaitNewWatches() {
	s := e.subject.stage
	resource := s.watch.Resource.GroupResource()
	s.wait.within(maxBackOff, func(h *history.History, _ time.Duration) string {
		if len(evidence.OpenWatches(h.Process(h.Operator), resource)) < e.expired {
			return fmt.Sprintf("%s has not watched %s again, %s", h.Operator, resource, s.when)
		}
		return ""
	})
	e.began = s.journal.Now()
}
