package rule_test

import (
	"testing"

	. "github.com/onsi/gomega"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestEffectOfTwoPatchesThatStoreNothingBeforeTheObjectGoes(t *testing.T) {
	for finalizer, effectOfSecond := range map[string]string{
		"demo/cleanup":       "removes the last finalizer",
		"foregroundDeletion": "changes nothing",
	} {
		t.Run(finalizer, func(t *testing.T) {
			l := jt.New("scope/deleted")
			control := l.Control("control")
			l.Step(ledger.Delete, control, jt.Deleting, jt.Finalizers(finalizer))
			l.Patch(control)
			l.Patch(control)
			l.Store(control, jt.Gone)

			writes := l.History.Object(control).Writes
			NewWithT(t).Expect([]string{rule.EffectOf(writes[0]), rule.EffectOf(writes[1])}).To(HaveExactElements("changes nothing", effectOfSecond))
		})
	}
}
