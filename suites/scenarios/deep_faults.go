package scenarios

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// This file has the faults that strike the operator's requests.

func planForWrites(in injector, kind deep.Kind) []deep.Fault {
	inputs := []deep.Fault{{Input: deep.Create}, {Input: deep.Edit}, {Input: deep.Delete}}
	for _, field := range in.heaviest {
		inputs = append(inputs, deep.Fault{Input: deep.Edit, Of: field})
	}
	in.requireReferences(inputs)
	var reactions []deep.Reaction
	for _, each := range inputs {
		quickest := slices.MinFunc(in.references[causeOf(each)], func(a, b *trial) int { return len(a.verbs) - len(b.verbs) })
		reactions = append(reactions, deep.Reaction{Input: each.Input, Of: each.Of, Verbs: quickest.verbs})
	}
	return deep.Plan(kind, reactions, in.Faults.Seed)
}

// spoilWrite has one of the control's writes refused, or its reply lost, or the replies to all of them slow.
func (t *trial) spoilWrite() {
	mishap, writes := t.fault.Mishap, 0
	t.DisturbWrites(t.control.Token, func(request ledger.Request) (fault recorder.Fault, err error) {
		switch writes++; {
		case mishap == deep.Slow:
			fault.Delay = deep.Delay(t.Faults.Seed)
		case t.isStruck(), writes < t.fault.Write, mishap == deep.Conflict && !deep.CanConflict(request.Verb):
			return fault, nil
		case mishap == deep.Conflict:
			// A real conflict comes with a newer version, whose event an operator may rightly wait for.
			err = t.StepFirst(request.Object, t.Factory.Touch)
		}
		t.strike()
		fault.Lose = mishap == deep.Lost
		fault.Status, _ = strconv.Atoi(string(mishap)) // The others have no status.
		return fault, err
	})
}

var errKilled = errors.New("the operator is about to be killed")

// kill lets no write for a control through after its chosen one, and no Event that tells of that. So one kill leaves each control where its own would have.
func kill(trials []*trial) {
	in := trials[0].injector
	in.Disturb(func(request ledger.Request) (_ recorder.Fault, err error) {
		if request.Write && request.Object.IsEvent() {
			err = errKilled
		}
		return recorder.Fault{}, err
	})
	for _, t := range trials {
		t.send(fixture.Order{}, t.blockLaterWrites)
	}
	// A write that does not come this time is waited for only once the others have stopped coming.
	waiting := slices.Clone(trials)
	oneHasLanded := func(h *history.History) bool {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(t *trial) bool { return t.hasLanded(h) })
		return len(waiting) < before
	}
	for left := len(waiting) + 1; len(waiting) > 0 && len(waiting) < left; {
		left = len(waiting)
		in.HoldRound("the writes after which it is killed", 2*in.Limits().Window, oneHasLanded)
	}
	in.Must(in.Restart(in.Ctx, 0, func() error {
		in.Undisturb()
		return nil
	}))
}

func (t *trial) blockLaterWrites() {
	writes := 0
	t.DisturbWrites(t.control.Token, func(ledger.Request) (_ recorder.Fault, err error) {
		if writes++; writes == t.fault.Write {
			t.strike()
		} else if t.isStruck() {
			err = errKilled
		}
		return recorder.Fault{}, err
	})
}

func (t *trial) hasLanded(h *history.History) bool {
	if !t.isStruck() {
		return false
	}
	last := evidence.Reaction(h, h.Copy(t.control.Token), int(t.struckAt.Load()))
	return last != nil && h.Observed(last)
}

// maxBackOff is client-go's longest pause before a new list. The pause doubles with each expired watch, so it uses up no timeout.
const maxBackOff = time.Minute

// expireWatches ends the operator's watches of the kind, keeps it from new ones while the inputs are sent, and then refuses to continue them.
func expireWatches(trials []*trial) {
	s := trials[0].Stage
	resource, held := s.Watch.Resource.GroupResource(), make(chan struct{})
	resume := sync.OnceFunc(func() { close(held) })
	defer resume()
	openWatches := func(h *history.History) []*history.View { return evidence.OpenWatches(h.Process(h.Operator), resource) }
	scopeOf := func(request ledger.Request) string {
		return fmt.Sprint(request.Object, request.LabelSelector, request.FieldSelector)
	}

	var ended sync.Map
	s.Disturb(func(request ledger.Request) (fault recorder.Fault, _ error) {
		if request.Object.GroupResource() == resource && (request.Verb == "list" || request.Verb == "watch") {
			<-held
			if _, wasEnded := ended.LoadAndDelete(scopeOf(request)); wasEnded && request.From > 0 {
				fault.Status = http.StatusGone
			}
		}
		return fault, nil
	})
	expired := rounds.Read(s, openWatches)
	for _, watch := range expired {
		ended.Store(scopeOf(watch.Request), true)
		s.EndWatch(watch.Seq)
	}
	s.Within("the recorder to end a watch", s.Limits().Timeout, func(*history.History) bool {
		return !slices.ContainsFunc(expired, (*history.View).Open)
	})

	for _, t := range trials {
		t.send(fixture.Order{}, func() {
			if len(expired) > 0 {
				t.strike()
			}
		})
	}
	resume()
	what := fmt.Sprintf("%s to watch %s again", s.Operator(), resource)
	s.Within(what, maxBackOff+s.Limits().Timeout, func(h *history.History) bool { return len(openWatches(h)) >= len(expired) })
}
