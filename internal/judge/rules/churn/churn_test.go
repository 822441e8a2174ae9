package churn_test

import (
	"fmt"
	"testing"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const rounds = 60

func named(prefix string, round int) ledger.Ref { return jt.ConfigMap(fmt.Sprint(prefix, "-", round)) }

// comesAndGoes has the operator react to each related object while that is there.
func comesAndGoes(react func(l *jt.Ledger, control, related ledger.Ref, round int)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		control := l.Control("control")
		for round := range rounds {
			related := named("related", round)
			l.Step(ledger.RelatedRound, control)
			l.Add(ledger.Entry{Place: &ledger.Place{Object: related, Part: ledger.Companion, Token: control.Name}})
			l.Step(ledger.Create, related, jt.Grows(0))
			react(l, control, related, round)
			l.Step(ledger.Delete, related, jt.Gone)
		}
		l.Step(ledger.Measure, control)
	}
}

func TestRelated(t *testing.T) {
	const grew = "over 60 rounds in which related objects came and went, for ConfigMap ns/control"
	child := func(changes ...jt.Change) func(*jt.Ledger) {
		return comesAndGoes(func(l *jt.Ledger, _, related ledger.Ref, round int) {
			l.Create(named("child", round), append([]jt.Change{jt.OwnedBy(related.Name)}, changes...)...)
		})
	}
	jt.Run(t, "churn/related", jt.Cases{
		"an annotation for each": {
			Fails: grew, Fields: []string{"/metadata/annotations"},
			Steps: comesAndGoes(func(l *jt.Ledger, control, related ledger.Ref, _ int) {
				l.Patch(control, jt.Grows(30), jt.Adds(pointer.To("metadata", "annotations", related.Name)))
			}),
		},
		"a child for each": {Fails: grew, Steps: comesAndGoes(func(l *jt.Ledger, control, _ ledger.Ref, round int) {
			l.Create(named("child", round), jt.OwnedBy(control.Name))
		})},
		"a line for each, in an object that names no copy": {
			Fails: grew + ", in ConfigMap ns/journal",
			Steps: func(l *jt.Ledger) {
				journal := l.Create(jt.ConfigMap("journal"))
				comesAndGoes(func(l *jt.Ledger, _, _ ledger.Ref, _ int) { l.Patch(journal, jt.Grows(30)) })(l)
			},
		},
		"an entry and a child for each": {
			Fails: grew, Also: []string{"churn/related"},
			Steps: comesAndGoes(func(l *jt.Ledger, control, _ ledger.Ref, round int) {
				l.Patch(control, jt.Grows(30))
				l.Create(ledger.Ref{Resource: "services", Namespace: "ns", Name: fmt.Sprint("child-", round)}, jt.OwnedBy(control.Name))
			}),
		},
		"a child that a finalizer keeps from going with its owner": {Fails: grew, Steps: child(jt.Finalizers("op/hold"))},
		"a child that the garbage collector has yet to delete":     {Passes: "level over 60 rounds", Steps: child()},
		"a mark on each": {Passes: "level over 60 rounds", Steps: comesAndGoes(func(l *jt.Ledger, _, related ledger.Ref, _ int) {
			l.Patch(related, jt.Grows(30))
		})},
		"requests that vary": {Passes: "level over 60 rounds", Steps: comesAndGoes(func(l *jt.Ledger, control, _ ledger.Ref, round int) {
			l.Write(ledger.Request{Verb: "patch", Object: control, Bytes: 60 + 100*(round/20)}, jt.Grows(0))
		})},
		"no reaction": {Passes: "it stored nothing over 60 rounds", Steps: comesAndGoes(func(*jt.Ledger, ledger.Ref, ledger.Ref, int) {})},
	})
}

func metadataChanges(react func(l *jt.Ledger, control ledger.Ref, round int)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		control := l.Control("control")
		for round := range rounds {
			l.Step(ledger.MetadataRound, control, jt.Grows(0))
			react(l, control, round)
		}
		l.Step(ledger.Measure, control)
	}
}

func TestMetadata(t *testing.T) {
	jt.Run(t, "churn/metadata", jt.Cases{
		"a history": {
			Fails: "op grew what is stored from 520 B to 1,700 B over 60 changes to nothing but metadata", Fields: []string{"/status/history"},
			Steps: metadataChanges(func(l *jt.Ledger, control ledger.Ref, _ int) {
				l.Patch(control, jt.Grows(20), jt.Adds("/status/history/-"))
			}),
		},
		"a history with a cap": {Passes: "level over 60 changes", Steps: metadataChanges(func(l *jt.Ledger, control ledger.Ref, round int) {
			l.Patch(control, jt.Grows(20*(min(round+1, 10)-min(round, 10))))
		})},
		"a journal that the edits of another control add to": {Steps: func(l *jt.Ledger) {
			journal, edited := l.Create(jt.ConfigMap("journal")), l.Control("edited")
			metadataChanges(func(l *jt.Ledger, _ ledger.Ref, _ int) {
				l.Step(ledger.SeriesEdit, edited, jt.Grows(0))
				l.Patch(journal, jt.Grows(30))
			})(l)
		}},
	})
}
