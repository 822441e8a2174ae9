package quiet_test

import (
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestWritesOnATimer(t *testing.T) {
	hourly := func(change func(firing int) []jt.Change) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Idle()
			l.Skips(10, time.Hour, func(firing int) { l.Patch(control, change(firing)...) })
		})
	}
	jt.Run(t, idle, jt.Cases{
		"that change nothing": {Warns: "or 170 times a week", Steps: hourly(func(int) []jt.Change { return nil })},
		"that end before the week": {Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Idle()
			for range 3 {
				l.Pause(3 * jt.Window)
				l.Patch(control)
			}
			l.Skips(10, time.Hour, func(int) {})
		})},
		"that renew something": {Steps: hourly(func(firing int) []jt.Change { return []jt.Change{jt.Sets("/data/certificate", firing)} })},
	})
}

func TestEachFiringOfATimerIsAChangeOfItsOwn(t *testing.T) {
	draws := func(writes int) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Idle()
			l.Skips(30, time.Hour, func(firing int) {
				for stage := range writes {
					l.Patch(control, jt.Sets("/status/stage", firing*writes+stage))
				}
			})
		})
	}
	jt.Run(t, "quiet/per-change", jt.Cases{
		"work in stages": {Passes: "at most 8 writes", Steps: draws(8)},
		"a burst":        {Fails: "wrote 40 times for one change", Steps: draws(40)},
	})
}

func TestSpinning(t *testing.T) {
	awakeFor := func(length time.Duration, isWindow bool) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, _ ledger.Ref) {
			l.Idle()
			l.Pause(length)
			l.Add(ledger.Entry{Rest: &ledger.Rest{Window: isWindow, Awake: length}})
		})
	}
	jt.Run(t, idle, jt.Cases{
		"through a window":      {Fails: "op spins", Steps: awakeFor(2*jt.Window, true)},
		"for a part of one":     {Steps: awakeFor(jt.Window/2, true)},
		"in answer to an input": {Steps: awakeFor(2*jt.Window, false)},
	})
}
