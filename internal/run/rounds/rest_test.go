package rounds

import (
	"io"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// playback is a clock that records a hand-written ledger's entries as their times come.
type playback struct {
	now     time.Duration
	journal *history.Journal
	entries []ledger.Entry
	awaited []string
}

func (p *playback) playUntil(end time.Duration) {
	for ; len(p.entries) > 0 && p.entries[0].At <= end; p.entries = p.entries[1:] {
		p.now = max(p.now, p.entries[0].At)
		p.journal.Record(p.entries[0])
	}
	p.now = max(p.now, end)
}

func (p *playback) Pass(clock.Span) bool {
	p.playUntil(p.now + 5*time.Millisecond)
	return false
}

func (p *playback) Now() time.Duration               { return p.now }
func (*playback) Ahead() time.Duration               { return 0 }
func (*playback) Awake(string) (time.Duration, bool) { return 0, true }
func (*playback) Obstacle() string                   { return "" }

func (*playback) Enter(string, string) {}

func (p *playback) Awaiting(what string) { p.awaited = append(p.awaited, what) }

// waited is how a wait for rest ended.
type waited struct {
	took    time.Duration
	rest    *history.Round
	awaited []string
	learnt  pauses
	gaveUp  bool
}

// waitThrough edits one of the run's own controls, and waits for rest while the script plays. A window follows the operator's answer.
func waitThrough(t *testing.T, r round, script func(l *jt.Ledger, control ledger.Ref)) waited {
	l := jt.New("quiet/idle")
	l.Process(jt.Operator, ledger.Started)
	l.Read(ledger.Request{Verb: "watch", Object: ledger.Ref{Resource: "secrets"}})
	control := l.OwnControl("control")
	l.Patch(control, jt.Adds("/data/hash"))
	l.Settle()
	l.Step(ledger.Edit, control, jt.Sets("/data/text", 1))
	if r.window {
		l.Patch(control, jt.Sets("/data/hash", 1))
		l.Settle()
	}
	began := l.History.Last.At
	script(l, control)

	journal := history.NewJournal(ledger.NewWriter(io.Discard, &redact.Secrets{}), *l.Entries[0].Header)
	played := &playback{journal: journal, entries: l.Entries[1:]}
	journal.Clock = played
	played.playUntil(began)

	env := &environment.Environment{
		Journal: journal, Factory: &fixture.Factory{},
		Profile: &profile.Profile{Policy: l.History.Policy, Watches: []profile.Watch{{}}},
	}
	e := New(t.Context(), env, played)
	e.clock = played
	e.phase, e.watches[0].missing = Acting, "it has no objects here"
	e.awaitRest(r, nil, nil)
	return history.Read(journal, func(h *history.History) waited {
		return waited{journal.Now() - began, h.Rounds[len(h.Rounds)-2], played.awaited, e.activity.learnt(h), e.gaveUp}
	})
}

func TestRestComesAPauseAfterTheLastThingThatHappened(t *testing.T) {
	const ms = time.Millisecond
	get := func(name string) ledger.Request {
		return ledger.Request{Verb: "get", Object: ledger.Ref{Resource: name, Namespace: "ns", Name: "x"}}
	}
	for name, c := range map[string]struct {
		script      func(l *jt.Ledger, control ledger.Ref)
		least, most time.Duration
	}{
		"nothing": {func(*jt.Ledger, ledger.Ref) {}, minPause, 50 * ms},
		"changes that keep coming": {func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(20, 10*ms, func(n int) { l.Patch(control, jt.Sets("/data/stage", n)) })
		}, 280 * ms, 320 * ms},
		"another writer's changes": {func(l *jt.Ledger, control ledger.Ref) {
			l.Repeat(20, 10*ms, func(n int) { l.Store(control, jt.Sets("/data/theirs", n)) })
		}, 250 * ms, 290 * ms},
		"a write in flight": {func(l *jt.Ledger, control ledger.Ref) {
			write := l.Send(jt.Patch(control))
			l.Pause(time.Second)
			l.Answer(write, http.StatusOK, control)
		}, time.Second, 4 * time.Second},
		"reads of an operator that slows down": {func(l *jt.Ledger, _ ledger.Ref) {
			for i, resource := range []string{"pods", "services", "secrets", "roles"} {
				l.Pause(time.Duration(30+10*i) * ms)
				l.Read(get(resource))
			}
		}, 240 * ms, 320 * ms},
		"a poll": {func(l *jt.Ledger, _ ledger.Ref) {
			l.Repeat(100, 10*ms, func(int) { l.Read(get("pods")) })
		}, minPause, 120 * ms},
		"a lock's renewals": {func(l *jt.Ledger, _ ledger.Ref) {
			l.Repeat(100, 10*ms, func(n int) { l.Patch(jt.Lease("lock"), jt.Stamps("/spec/renewTime", n)) })
		}, minPause, 60 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			g, got := NewWithT(t), waitThrough(t, round{}, c.script)
			g.Expect(got.took).To(And(BeNumerically(">=", c.least), BeNumerically("<=", c.most)))
			g.Expect(got.gaveUp).To(BeFalse())
		})
	}
}

func TestARateLimitIsRememberedAfterABurst(t *testing.T) {
	got := waitThrough(t, round{}, func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(12, 30*time.Millisecond, func(n int) { l.Patch(control, jt.Sets("/data/throttled", n)) })
		l.Repeat(12, 0, func(n int) { l.Patch(control, jt.Sets("/data/burst", n)) })
	})
	NewWithT(t).Expect(got.rest.Pause).To(BeNumerically("~", throttledGaps*33*time.Millisecond, 5*time.Millisecond))
}

func TestALoopIsLeftToTheRulesOnceItIsProven(t *testing.T) {
	g, got := NewWithT(t), waitThrough(t, round{}, func(l *jt.Ledger, control ledger.Ref) {
		l.Repeat(2000, 20*time.Millisecond, func(n int) { l.Patch(control, jt.Stamps("/data/synced", n)) })
	})
	g.Expect(got.took).To(BeNumerically("~", 3*jt.Window, time.Second))
	g.Expect(got.gaveUp).To(BeFalse())
}

func TestAWaitThatRunsOutSaysForWhatAndEndsTheRun(t *testing.T) {
	g, got := NewWithT(t), waitThrough(t, round{}, func(l *jt.Ledger, control ledger.Ref) { l.Send(jt.Patch(control)) })
	g.Expect(got.took).To(BeNumerically("~", time.Minute, time.Second))
	g.Expect(got.awaited).To(HaveEach(HaveSuffix("(every check)")))
	g.Expect(got.rest.Missing).To(ContainSubstring("has not come to rest"))
	g.Expect(got.gaveUp).To(BeTrue())
}

func TestWorkInAWindowLengthensThePause(t *testing.T) {
	secret := ledger.Ref{Resource: "secrets", Namespace: "other", Name: "theirs"}
	list := func(l *jt.Ledger) {
		l.Add(ledger.Entry{Version: &ledger.Version{Object: secret, ResourceVersion: 1}})
		l.Add(ledger.Entry{Tracked: &ledger.Tracked{Resource: secret, Kind: "Secret"}})
	}
	for name, c := range map[string]struct {
		justBefore func(*jt.Ledger)
		pause      time.Duration
	}{
		"with no reason":                          {func(*jt.Ledger) {}, 3 * time.Second},
		"as the harness first lists a kind":       {list, 3 * time.Second},
		"after a change that it is not sent":      {func(l *jt.Ledger) { l.Store(jt.ConfigMap("theirs")) }, 3 * time.Second},
		"but not in answer to one that it's sent": {func(l *jt.Ledger) { l.Store(secret) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			g, got := NewWithT(t), waitThrough(t, round{window: true}, func(l *jt.Ledger, control ledger.Ref) {
				l.Pause(2 * time.Second)
				c.justBefore(l)
				l.Patch(control, jt.Adds("/data/late"))
			})
			g.Expect(got.took).To(BeNumerically(">=", jt.Window))
			g.Expect(got.learnt.afterEdit).To(BeNumerically("~", c.pause, 50*time.Millisecond))
		})
	}
}
