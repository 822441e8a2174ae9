package size_test

import (
	"fmt"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestManagedFields(t *testing.T) {
	manager := func(edit int) string { return fmt.Sprint("op-", edit) }
	// Each apply has a new field manager, and changes the entries as given.
	applies := func(gained func(edit int) map[string]int) func(*jt.Ledger) {
		return series(func(l *jt.Ledger, control ledger.Ref, edit int) {
			request := l.Add(ledger.Entry{Request: &ledger.Request{
				Operator: jt.Operator, Manager: manager(edit), Verb: "apply", Object: control, Write: true, Bytes: 60,
			}})
			l.Store(control, func(v *ledger.Version) { v.ManagedBytes = gained(edit) })
			l.Answer(request, 200, control)
		})
	}
	piles := func(edit int) map[string]int { return map[string]int{manager(edit): 100} }
	jt.Run(t, "size/growth", jt.Cases{
		"each keeps its entry": {
			Steps: applies(piles), Fails: "op grew its entries in managedFields", Fields: []string{"/metadata/managedFields"},
		},
		"each takes over from the last": {Steps: applies(func(edit int) map[string]int {
			return map[string]int{manager(edit): 100, manager(edit - 1): -100}
		})},
		"the entries are another's": {Steps: applies(func(edit int) map[string]int {
			return map[string]int{fmt.Sprint("other-", edit): 100}
		})},
	})
}
