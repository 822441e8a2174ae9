package repetition_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

const field = "/status/field"

var control = jt.ConfigMap("control")

type steps func(*jt.Ledger)

// write is the operator's next.
type write func(l *jt.Ledger, n int)

func inVain(l *jt.Ledger, _ int) { l.Patch(control) }
func stamps(l *jt.Ledger, n int) { l.Patch(control, jt.Stamps(field, n)) }
func counts(l *jt.Ledger, n int) { l.Patch(control, jt.Sets(field, n)) }

func refused(l *jt.Ledger, _ int) {
	l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusConflict})
}

func every(pause time.Duration, times int, act write) steps {
	return func(l *jt.Ledger) { l.Repeat(times, pause, func(n int) { act(l, n) }) }
}

// backOff has each retry wait in a queue as well.
func backOff(queue time.Duration, retries int) steps {
	return func(l *jt.Ledger) {
		for retry := range retries {
			l.Pause(queue + 5*time.Millisecond<<retry)
			inVain(l, retry)
		}
	}
}

// heartbeats are declared to come every two seconds.
func heartbeats(pause time.Duration) steps {
	return func(l *jt.Ledger) {
		l.History.Policy.Watches[0].Heartbeats = []policy.Heartbeat{{Path: field, Every: policy.Duration(2 * time.Second)}}
		every(pause, 60, stamps)(l)
	}
}

func track(all ...steps) (*jt.Ledger, *repetition.Tracker) {
	l := jt.New("quiet/idle")
	l.Control(control.Name)
	for _, each := range all {
		each(l)
	}
	tracker := repetition.NewTracker(l.History)
	for _, w := range l.History.OwnWrites(l.History.Writes) {
		tracker.Add(w)
	}
	return l, tracker
}

func TestWhenAStreakIsEndless(t *testing.T) {
	prompted := func(l *jt.Ledger, n int) {
		l.NeighbourPatch(control, jt.Sets("/data/key", n))
		stamps(l, n)
	}
	undone := func(l *jt.Ledger, _ int) {
		counts(l, 1)
		l.NeighbourPatch(control, jt.Sets(field, 2))
	}
	forOthers := func(copies int) steps {
		return func(l *jt.Ledger) {
			for n := range copies {
				l.Control(fmt.Sprint("other-", n))
			}
			l.Repeat(80, time.Second/5, func(n int) {
				request := jt.Patch(control)
				request.Mentions = []string{l.History.Copies[1+n%copies].Token}
				l.Write(request, jt.Sets(field, n))
			})
		}
	}
	for name, c := range map[string]struct {
		steps            steps
		endless, mayLoop bool
	}{
		"one write": {steps: every(0, 1, counts)},
		"writes in vain, for under three windows": {steps: every(time.Second, 15, inVain), mayLoop: true},
		"writes in vain, for three windows":       {steps: every(time.Second, 16, inVain), endless: true},
		"a thousand, in one window":               {steps: every(time.Millisecond, 1000, inVain), mayLoop: true},
		"a timer as long as the window":           {steps: every(jt.Window, 4, stamps), endless: true},
		"a longer timer":                          {steps: every(2*jt.Window, 20, stamps)},
		"thirty stages":                           {steps: every(time.Second, 30, counts), mayLoop: true},
		"stages for a whole timeout":              {steps: every(2*time.Second, 32, counts), endless: true},
		"a quick counter":                         {steps: every(time.Second/5, 80, counts), endless: true},
		"refusals, for three windows":             {steps: every(time.Second, 20, refused), mayLoop: true},
		"refusals, for a whole timeout":           {steps: every(time.Second, 62, refused), endless: true},
		"a back-off":                              {steps: backOff(0, 14)},
		"a back-off that has outgrown its queue":  {steps: backOff(2*time.Second, 12)},
		"a write for each of another's changes":   {steps: every(time.Second, 30, prompted)},
		"a write for each of many copies":         {steps: forOthers(80)},
		"writes for two copies in turn":           {steps: forOthers(2), endless: true},
		"a fight":                                 {steps: every(time.Second, 30, undone), endless: true},
		"heartbeats as declared":                  {steps: heartbeats(2 * time.Second)},
		"heartbeats four times as often":          {steps: heartbeats(time.Second / 2), endless: true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			_, tracker := track(c.steps)
			g.Expect(tracker.Streaks).To(HaveExactElements(HaveField("Endless", c.endless)))
			last := tracker.Streaks[0].Last()
			g.Expect(tracker.IsLooping(last.Write)).To(Equal(c.endless))
			g.Expect(tracker.MayLoop(last.At) != nil).To(Equal(c.mayLoop))
		})
	}
}

func TestAWaitEndsBeforeABackOffsNextRetry(t *testing.T) {
	g := NewWithT(t)
	_, tracker := track(backOff(0, 9))
	last := tracker.Streaks[0].Last()
	g.Expect(tracker.MayLoop(last.At + last.Pause)).NotTo(BeNil())
	g.Expect(tracker.MayLoop(last.At + 2*last.Pause)).To(BeNil())
}

func TestAStreakEndsWithItsRound(t *testing.T) {
	edit := func(l *jt.Ledger) { l.Step(ledger.Edit, control, jt.Sets("/data/key", 1)) }
	writes, settle := every(time.Second, 10, inVain), (*jt.Ledger).Settle
	_, tracker := track(writes, settle, writes, settle, edit, writes)

	g := NewWithT(t)
	g.Expect(tracker.Streaks).To(And(HaveLen(3), HaveEach(HaveField("Endless", false))))
	g.Expect(tracker.Streaks[1].Writes[0].Prompted).To(BeFalse())
	g.Expect(tracker.Streaks[2].Writes[0].Prompted).To(BeTrue())
	g.Expect(tracker.Latest(tracker.Streaks[0].Subject)).To(BeIdenticalTo(tracker.Streaks[2]))
}

func TestALoopCoversOnlyWhatItRepeatsAndOnlyWhileItLasts(t *testing.T) {
	for name, c := range map[string]struct {
		next    steps
		looping bool
	}{
		"the same on another control": {func(l *jt.Ledger) { l.Patch(l.Control("second"), jt.Stamps(field, 1)) }, true},
		"another field":               {func(l *jt.Ledger) { l.Patch(l.Control("second"), jt.Sets("/data/key", 1)) }, false},
		"the same, long after":        {every(2*jt.Window, 1, stamps), false},
	} {
		l, tracker := track(every(time.Second, 20, stamps), c.next)
		NewWithT(t).Expect(tracker.IsLooping(l.History.Writes[20])).To(Equal(c.looping), name)
	}
}

func TestTheSummaryOfASeriesIsNoFurtherEvent(t *testing.T) {
	event := jt.Patch(ledger.Ref{Group: "events.k8s.io", Resource: "events", Namespace: "ns", Name: "synced"})
	_, tracker := track(every(time.Minute, 3, func(l *jt.Ledger, _ int) { l.Write(event) }))
	NewWithT(t).Expect(tracker.Streaks).To(HaveExactElements(HaveField("Writes", HaveLen(1))))
}

func TestWhatMayRightlyComeForEverIsInNoStreak(t *testing.T) {
	for name, act := range map[string]write{
		"a Lease's renewal": func(l *jt.Ledger, n int) { l.Patch(jt.Lease("lock"), jt.Stamps("/spec/renewTime", n)) },
		"the retry of an injected refusal": func(l *jt.Ledger, _ int) {
			l.Refuse(jt.Patch(control), ledger.Response{Status: http.StatusForbidden, Injected: true})
		},
	} {
		_, tracker := track(every(time.Second, 20, act))
		NewWithT(t).Expect(tracker.Streaks).To(BeEmpty(), name)
	}
}
