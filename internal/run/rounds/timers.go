package rounds

import (
	"cmp"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/timestamps"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/growth"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
)

// FireTimers lets limits.idle pass in one round with no input, where the clock can be moved. A probe then shows that the operator still works.
func (e *Engine) FireTimers() {
	obstacle := e.clock.Obstacle()
	if e.spins {
		obstacle = cmp.Or(obstacle, e.env.Profile.Operator.Name+" does not go to sleep")
	}
	if !e.isOver() && e.env.Journal.Clock.Ahead() > 0 {
		e.progress.Enter(ledger.PhaseTimers, "letting "+timestamps.Roughly(e.env.Profile.Idle)+" pass on the operator's clock")
		e.removeFinishedControls()
		e.play(BeforeTimers)
		if e.settle(round{}); !e.isOver() {
			obstacle = e.skipThrough(e.env.Profile.Idle)
		}
		e.awaitRest(round{}, nil, nil)
		e.settle(round{probeAll: true})
		e.playWitnesses(Last, slices.DeleteFunc(e.live(), func(watch *Watch) bool { return !watch.HasFixedName() }))
	}
	if obstacle != "" {
		e.env.Journal.Record(ledger.Entry{Clock: &ledger.Clock{Obstacle: obstacle}})
	}
	e.play(AfterTimers)
}

// skipThrough starts with short skips, and goes back to them after a new kind of write in vain. So the rate of each shows.
func (e *Engine) skipThrough(idle time.Duration) (obstacle string) {
	journal, limits := e.env.Journal, e.limits()
	began, wakeTime, cutShort, lastSkip := journal.Now(), limits.Window, 0, 0
	for !e.isOver() && (journal.Now() < began+idle || e.isStillGrowing(began, idle)) {
		now, asked := journal.Now(), e.lastAsked()
		length := min(max(limits.Window, (now-max(began, e.activity.newInVainAt))/skipShare), idle/leastSkips)
		// The controllers' own resyncs would take most of the week's CPU. They need their timers only while they change something.
		sparesControllers := e.activity.changedAt.Seq < lastSkip
		lastSkip = journal.Record(ledger.Entry{Skip: &ledger.Skip{Length: length}})
		if obstacle := e.skip(length, sparesControllers); obstacle != "" {
			return obstacle
		}
		if cutShort++; journal.Now() >= now+length {
			cutShort = 0
		} else if cutShort > leastSkips {
			return "a timer is always about to fire"
		}

		// What has woken may wait for its rate limit, under a deadline that the next skip would use up.
		// One that did not get through last time, as a poll or a loop never does, only gets to show whether that is still so.
		for woke := journal.Now(); asked < e.lastAsked() && journal.Now() < woke+wakeTime; {
			asked = e.lastAsked()
			if obstacle := e.skip(longPause, sparesControllers); obstacle != "" {
				return obstacle
			}
		}
		if wakeTime = limits.Window; asked < e.lastAsked() {
			wakeTime = longPause
		}
		w := &rest{Engine: e, round: round{skips: true}, began: journal.Now(), limits: limits, leastPause: minPause}
		if unmet := w.await(); len(unmet) > 0 {
			return unmet[0].text
		}
	}
	if history.Read(journal, HasExited) {
		return e.env.Profile.Operator.Name + " exited"
	}
	return ""
}

func (e *Engine) lastAsked() time.Duration { return history.Read(e.env.Journal, lastAsked) }

// skip makes one jump, or says why it cannot. A busy machine gets more time than an operator that will not go to sleep.
func (e *Engine) skip(length time.Duration, sparesControllers bool) (obstacle string) {
	journal, limits, operator := e.env.Journal, e.limits(), e.env.Profile.Operator.Name
	for began := journal.Now(); !e.isOver(); e.progress.Awaiting("all to be asleep (every check)") {
		now := journal.Now()
		if e.clock.Pass(clock.Span{Early: now + length, Until: now + length, IsCurrent: func() bool { return true }, SparesControllers: sparesControllers}) {
			break
		}
		worked, _ := e.clock.Awake(operator)
		switch waited := now - began; {
		case worked > limits.Window, e.spins && waited > longPause, len(e.activity.looping) > 0 && waited > longPause:
			return operator + " does not go to sleep"
		case waited > limits.Window && e.clock.Obstacle() != "":
			return e.clock.Obstacle()
		case waited > limits.Timeout:
			return operator + " and the cluster were never all asleep"
		}
	}
	return ""
}

// isStillGrowing reports whether only more firings of a timer can tell if some size levels off.
func (e *Engine) isStillGrowing(began, idle time.Duration) bool {
	return history.Read(e.env.Journal, func(h *history.History) bool {
		return h.Last.At < began+policy.LongestIdle && slices.ContainsFunc(h.Copies, func(c *history.Copy) bool {
			measured := growth.OverTimers(h, c)
			return measured.Rising() && !measured.HasNewChildren() && measured.Edits < growth.Firings && h.Last.At-measured.LastFired < idle
		})
	})
}
