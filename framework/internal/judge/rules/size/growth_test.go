package size_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/framework/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// series edits a control 60 times, and has the operator react to each edit.
func series(react func(l *jt.Ledger, control ledger.Ref, edit int)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		control := l.Control("control")
		for edit := range 60 {
			l.Step(ledger.SeriesEdit, control, jt.Grows(0))
			react(l, control, edit)
		}
		l.Step(ledger.Measure, control)
	}
}

// patches is a series in which the operator's patch, and what it stores, are larger by extra bytes.
func patches(extra func(edit int) int) func(*jt.Ledger) {
	return series(func(l *jt.Ledger, control ledger.Ref, edit int) {
		request := ledger.Request{Verb: "patch", Object: control, Bytes: 60 + extra(edit)}
		l.Write(request, func(v *ledger.Version) { v.Bytes = 560 + extra(edit) })
	})
}

func revision(edit int) ledger.Ref { return jt.ConfigMap(fmt.Sprint("revision-", edit)) }

func TestGrowth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	jt.Run(t, "size/growth", jt.Cases{
		"one byte an edit":          {Fails: "op grew", Steps: patches(func(edit int) int { return edit })},
		"a step every twenty edits": {Fails: "op grew", Steps: patches(func(edit int) int { return edit / 20 * 100 })},
		"a small request beside a large one": {Fails: "op grew", Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Write(ledger.Request{Verb: "update", Object: control, Bytes: 9000}, jt.Grows(0))
			l.Write(ledger.Request{Verb: "patch", Object: control, Bytes: 60 + 3*edit}, jt.Grows(0))
		})},
		"until a write is refused": {
			Fails: "op grew its writes until the API server refused one as too large", Also: []string{"size/request"},
			Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
				request := ledger.Request{Verb: "patch", Object: control, Bytes: 100 * min(edit+1, 10)}
				if edit < 9 {
					l.Write(request, jt.Grows(100))
				} else {
					refusedAsTooLarge(l, request, "data: Too long")
				}
			}),
		},
		"a new child for each edit": {Fails: "op grew what is stored", Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Create(revision(edit), jt.OwnedBy(control.Name))
		})},

		"a history capped at ten":        {Steps: patches(func(edit int) int { return 40 * min(edit, 10) })},
		"an extra digit in ten counters": {Steps: patches(func(edit int) int { return min(max(edit-45, 0), 10) })},
		"values of varying length":       {Steps: patches(func(int) int { return random.IntN(12) })},
		"one late spike":                 {Steps: patches(func(edit int) int { return map[int]int{55: 400}[edit] })},
		"updates that carry another's growth": {Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.NeighbourPatch(control, jt.Grows(50))
			l.Write(ledger.Request{Verb: "update", Object: control, Bytes: 500 + 50*edit}, jt.Grows(0))
		})},
		"a new child in place of the last": {Steps: series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			l.Create(revision(edit), jt.OwnedBy(control.Name))
			if edit > 0 {
				l.Delete(revision(edit-1), jt.Gone)
			}
		})},
		"what it adds, another removes": {Steps: series(func(l *jt.Ledger, control ledger.Ref, _ int) {
			l.Patch(control, jt.Grows(50))
			l.Store(control, jt.Grows(-50))
		})},
	})
}
