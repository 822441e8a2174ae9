package repair_test

import (
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestAChildThatDoesNotComeBack(t *testing.T) {
	const check = "repair/deleted-child"
	missing := func(excuse string) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			difference := ledger.Difference{Object: jt.ConfigMap("child"), Op: ledger.Remove, Excuse: excuse}
			l.Add(ledger.Entry{Trial: &ledger.Trial{Check: check, Says: "with a child deleted", Token: control.Name, Differences: []ledger.Difference{difference}}})
		})
	}
	jt.Run(t, check, jt.Cases{
		"each does":         {Steps: jt.OnControl(func(*jt.Ledger, ledger.Ref) {}), Passes: "came back"},
		"nothing would":     {Steps: missing(""), Fails: "with a child deleted, op does not notice: ConfigMap ns/child is missing"},
		"only a timer does": {Steps: missing("it took a timer"), Warns: "is missing; it took a timer"},
	})
}
