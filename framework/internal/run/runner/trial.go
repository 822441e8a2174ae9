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

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
)

// trial is a specimen that meets a fault.
type trial struct {
	*specimen
	check string
	fault deep.Fault
	began time.Duration
	// struck is set once the fault has been injected.
	struck atomic.Bool
	// resume lets go the requests that the fault holds up.
	resume func()
	held   chan struct{}
	// expired counts the watches that the fault ended.
	expired int
}

func (b *bench) tryAll(it item) error {
	if b.hopeless() {
		return nil
	}
	faults := deep.Plan(it.faults, history.Read(b.journal, b.verbs), b.config.Deep.Seed)
	if chosen, err := deep.Parse(b.config.Deep.Fault); err == nil {
		faults = slices.DeleteFunc([]deep.Fault{chosen}, func(fault deep.Fault) bool { return fault.Kind() != it.faults })
	}
	b.progress(fmt.Sprintf("%-8s %s: %d to try", ledger.PhaseDeep, it.check, len(faults)))
	for _, fault := range faults {
		if b.failed[it.check] || b.hopeless() {
			break
		}
		t, err := b.try(it.check, fault)
		if err == nil {
			err = b.examine(t)
		}
		if err != nil {
			return err
		}
		if b.trials = append(b.trials, t); b.hopeless() {
			b.note(fmt.Sprintf("the run could not go on, %s; --fault %s tries that alone", fault.Says(), fault))
		}
	}
	return nil
}

// try injects a fault, and returns once the operator is back to its usual state or has had some time for that.
func (b *bench) try(check string, fault deep.Fault) (*trial, error) {
	p, err := b.specimen(fault.Input, fault.Says())
	if err != nil {
		return nil, err
	}
	t := &trial{specimen: p, check: check, fault: fault, began: b.journal.Now(), held: make(chan struct{})}
	t.resume = sync.OnceFunc(func() { close(t.held) })
	defer p.leave()
	defer t.resume()
	if err := p.give(fault.Input, t.arm); err != nil {
		return nil, err
	}
	if fault.Mishap == deep.Expired {
		t.resume()
		t.awaitNewWatches()
	}
	b.within(b.patience(), func(h *history.History, _ time.Duration) string {
		if !t.struck.Load() {
			return h.Operator + " has not made the write that is to meet the fault"
		}
		return ""
	})
	if fault.Mishap == deep.Killed {
		if t.struck.Load() {
			err = t.kill()
		}
		// With no such write there is no kill, and none must come later.
		p.leave()
	}
	if err == nil && fault.Mishap == deep.Slow {
		b.reaches(b.patience(), fault.Input, p)
		p.leave()
	}
	if err == nil {
		err = p.catchUp()
	}
	b.reaches(b.patience(), fault.Input, p)
	return t, err
}

// examine records a finding if a trial's state differs, and still does so on a second try, against one more reference, and after limits.timeout.
func (b *bench) examine(first *trial) error {
	input := first.fault.Input
	differences := func(t *trial) []ledger.Difference {
		return history.Read(b.journal, func(h *history.History) []ledger.Difference { return b.differences(h, input, t.specimen) })
	}
	if b.failed[first.check] || b.hopeless() || !first.struck.Load() || len(differences(first)) == 0 {
		return nil
	}
	if err := b.addReference(input, true); err != nil || len(differences(first)) == 0 {
		return err
	}
	second, err := b.try(first.check, first.fault)
	if err != nil {
		return err
	}
	left := first.began + first.limits().Timeout - b.journal.Now()
	if first.control.Draft.Fixed() {
		left = first.limits().Timeout
	}
	// A second kill or a new list may have mended the first, so only a retry of the operator's own can clear both.
	waiting := []*specimen{second.specimen}
	if len(differences(first)) > 0 {
		waiting = append(waiting, first.specimen)
	}
	if b.reaches(left, input, waiting...) || b.hopeless() || b.ctx.Err() != nil {
		if found := differences(first); len(found) > 0 && len(differences(second)) == 0 {
			b.journal.Remark(first.check, ledger.Warning, fmt.Sprintf("%s, the end state differed on one try of two (--fault %s)", first.fault.Says(), first.fault))
		}
		return nil
	}
	b.failed[first.check] = true
	second.record(second.control.Token, differences(second))
	return nil
}

func (t *trial) record(token string, differences []ledger.Difference) {
	t.journal.Record(ledger.Entry{Trial: &ledger.Trial{Check: t.check, Fault: t.fault.String(), Says: t.fault.Says(), Token: token, Differences: differences}})
}

func (t *trial) strike(token string) {
	if !t.struck.Load() {
		t.record(token, nil)
		t.struck.Store(true)
	}
}

// arm sets the fault up for the copy with the token.
func (t *trial) arm(token string) {
	if t.fault.Mishap == deep.Expired {
		t.expireWatches(token)
		return
	}
	writes := 0
	t.undo = append(t.undo, t.disturbers.add(t.onWritesFor(token, func(request ledger.Request) (recorder.Fault, error) {
		if writes++; t.fault.Mishap == deep.Slow {
			t.strike(token)
			return t.delay(deep.Delay(t.config.Deep.Seed)), nil
		}
		if t.struck.Load() || writes < t.fault.Write || t.fault.Mishap == deep.Conflict && !deep.CanConflict(request.Verb) {
			return t.afterStrike()
		}
		return t.inject(token, request)
	})))
}

var errKilled = errors.New("the operator was killed before this request")

// afterStrike keeps a doomed operator from any further write for the copy, since stopping it takes a moment.
func (t *trial) afterStrike() (recorder.Fault, error) {
	if t.fault.Mishap == deep.Killed && t.struck.Load() {
		<-t.held
		return recorder.Fault{}, errKilled
	}
	return recorder.Fault{}, nil
}

func (t *trial) inject(token string, request ledger.Request) (fault recorder.Fault, err error) {
	if t.fault.Mishap == deep.Conflict {
		// A real conflict comes with a newer version, whose event an operator may rightly wait for.
		target, err := t.maker.Find(request.Object)
		if err == nil {
			err = t.maker.Touch(t.ctx, target)
		}
		if err != nil {
			return fault, t.abortOn(err)
		}
	}
	t.strike(token)
	fault.Lose = t.fault.Mishap == deep.Lost
	fault.Status, _ = strconv.Atoi(string(t.fault.Mishap)) // The others have no status.
	return fault, nil
}

func (t *trial) kill() error {
	struck := history.Read(t.journal, func(h *history.History) int { return h.Trials[len(h.Trials)-1].Seq })
	t.await(func(h *history.History, _ time.Duration) string {
		if evidence.Reaction(h, h.Copy(t.control.Token), struck) == nil {
			return "the write after which " + h.Operator + " was to be killed did not arrive"
		}
		return evidence.Recorded(h, h.Last.Seq)
	})
	return t.bounce(0, func() error {
		t.leave()
		t.resume()
		return nil
	})
}

// expireWatches ends the operator's watches of the kind, keeps it from new ones until resume, and then refuses to continue them.
func (t *trial) expireWatches(token string) {
	resource := t.kit.Resource.GroupResource()
	var ended sync.Map
	scopeOf := func(request ledger.Request) string {
		return fmt.Sprint(request.Object, request.LabelSelector, request.FieldSelector)
	}
	t.undo = append(t.undo, t.disturbers.add(func(request ledger.Request) (fault recorder.Fault, _ error) {
		if request.Object.GroupResource() == resource && (request.Verb == "list" || request.Verb == "watch") {
			<-t.held
			if _, wasEnded := ended.LoadAndDelete(scopeOf(request)); wasEnded && request.From > 0 {
				fault.Status = http.StatusGone
			}
		}
		return fault, nil
	}))
	watches := history.Read(t.journal, func(h *history.History) []*history.View { return evidence.OpenWatches(h.Process(h.Operator), resource) })
	t.expired = len(watches)
	for _, watch := range watches {
		ended.Store(scopeOf(watch.Request), true)
		t.actors[0].recorder.EndWatch(watch.Seq)
		t.strike(token)
	}
	t.await(func(*history.History, time.Duration) string {
		if slices.ContainsFunc(watches, (*history.View).Open) {
			return "the recorder did not end a watch"
		}
		return ""
	})
}

// awaitNewWatches sits out the operator's back-off. The earlier trials have made that long, so it uses up no timeout.
func (t *trial) awaitNewWatches() {
	resource := t.kit.Resource.GroupResource()
	t.within(maxBackOff, func(h *history.History, _ time.Duration) string {
		if len(evidence.OpenWatches(h.Process(h.Operator), resource)) < t.expired {
			return fmt.Sprintf("%s has not watched %s again, %s", h.Operator, resource, t.when)
		}
		return ""
	})
	t.began = t.journal.Now()
}
