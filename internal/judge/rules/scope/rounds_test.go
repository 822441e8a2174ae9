package scope_test

import (
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestARoundThatTouchesOnlyDecoys(t *testing.T) {
	const onlyDecoys = "only objects outside the filter had changed, and op "
	index, orphan := jt.ConfigMap("allowed-index"), jt.ConfigMap("5d8f")
	// The operator has an index of its own, and the steps go on in a round that has created a decoy.
	round := func(steps func(*jt.Ledger)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Control("control")
			l.Create(index)
			l.Settle()
			l.Decoy("decoy")
			steps(l)
		}
	}
	makesOrphan := func(l *jt.Ledger) { l.Create(orphan) }
	after := func(first func(*jt.Ledger)) func(*jt.Ledger) {
		return round(func(l *jt.Ledger) {
			first(l)
			makesOrphan(l)
		})
	}
	jt.Run(t, created, jt.Cases{
		"a child that names nobody": {Steps: round(makesOrphan), Fails: onlyDecoys + "created ConfigMap ns/5d8f"},
		"a change to its index":     {Fails: onlyDecoys + "wrote to", Steps: round(func(l *jt.Ledger) { l.Patch(index, jt.Sets("/data/all", 1)) })},

		"a change that `allow` lists": {Steps: round(func(l *jt.Ledger) {
			allowPatches(l)
			l.Patch(index, jt.Sets("/data/all", 1))
		})},
		"a timestamp":           {Steps: round(func(l *jt.Ledger) { l.Patch(index, jt.Stamps("/data/at", 1)) })},
		"a Lease":               {Steps: round(func(l *jt.Ledger) { l.Create(jt.Lease("lock")) })},
		"work for a control":    {Steps: round(func(l *jt.Ledger) { l.Create(orphan, jt.OwnedBy("control")) })},
		"beside a new control":  {Steps: after(func(l *jt.Ledger) { l.Control("second") })},
		"beside a new process":  {Steps: after(func(l *jt.Ledger) { l.Process(jt.Operator, ledger.Started) })},
		"in a round of no step": {Steps: after((*jt.Ledger).Settle)},
		"beside a new namespace": {Steps: after(func(l *jt.Ledger) {
			l.Step(ledger.Create, ledger.Ref{Resource: "namespaces", Name: "ns"}, jt.Grows(0))
		})},
	})
}
