package size_test

import (
	"testing"
	"time"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/growth"
)

func TestGrowthOnATimer(t *testing.T) {
	hourly := func(fire func(l *jt.Ledger, control ledger.Ref, firing int)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			patches(func(int) int { return 0 })(l)
			control := l.OwnControl("own")
			l.Patch(control, jt.Adds("/data/hash"))
			l.Skips(growth.Firings, time.Hour, func(firing int) { fire(l, control, firing) })
		}
	}
	history := func(kept int) func(*jt.Ledger) {
		return hourly(func(l *jt.Ledger, control ledger.Ref, firing int) {
			l.Patch(control, jt.Sets("/data/visits", firing), func(v *ledger.Version) { v.Bytes = 560 + 20*min(firing, kept) })
		})
	}
	children := func(group, resource string) func(*jt.Ledger) {
		return hourly(func(l *jt.Ledger, control ledger.Ref, firing int) {
			child := revision(firing)
			child.Group, child.Resource = group, resource
			l.Create(child, jt.OwnedBy(control.Name))
		})
	}
	jt.Run(t, "size/growth", jt.Cases{
		"a history with no cap":    {Fails: "op grew", Steps: history(growth.Firings)},
		"a history of 100 entries": {Steps: history(100)},
		"children that pile up":    {Warns: "on a timer and deleted none", Steps: children("", "configmaps")},
		"scheduled Jobs":           {Steps: children("batch", "jobs")},
	})
}
