package deep_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	kill       = "deep/kill"
	bystanders = "scope/bystanders"
)

var theirs = jt.ConfigMap("theirs")

func trial(token string, differences ...ledger.Difference) ledger.Entry {
	return ledger.Entry{Trial: &ledger.Trial{Check: kill, Fault: "kill:" + token, Says: "killed at " + token, Token: token, Differences: differences}}
}

// underFault arms a fault for a new control.
func underFault(l *jt.Ledger, name string) ledger.Ref {
	l.Add(trial(name))
	return l.Control(name)
}

func deep(steps func(*jt.Ledger)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		l.History.Seed = 7
		l.Phase(ledger.PhaseDeep)
		steps(l)
	}
}

func TestEndState(t *testing.T) {
	differs := func(differences ...ledger.Difference) func(*jt.Ledger) {
		return deep(func(l *jt.Ledger) {
			underFault(l, "first")
			l.Add(trial("first", differences...))
		})
	}
	child := jt.ConfigMap("child")
	jt.Run(t, kill, jt.Cases{
		"the same": {Passes: "the same end state after each of 2 faults, from seed 7", Steps: deep(func(l *jt.Ledger) {
			underFault(l, "first")
			underFault(l, "second")
		})},
		"a missing child": {
			Steps: differs(ledger.Difference{Object: child, Op: ledger.Remove}),
			Fails: "killed at first, op does not reach its end state: ConfigMap ns/child is missing",
		},
		"two fields": {
			Steps: differs(
				ledger.Difference{Object: child, Op: ledger.Add, Path: "/metadata/labels/busy"},
				ledger.Difference{Object: child, Op: ledger.Replace, Path: "/data/key"},
			),
			Fails:  "label busy of ConfigMap ns/child is extra",
			Fields: []string{"data.key is different"},
		},
		"no fault": {Steps: deep(func(*jt.Ledger) {}), Skips: "not exercised: op made no write that could meet the fault"},
	})
}

func TestEachCauseOfATrialNamesItsOwnDifference(t *testing.T) {
	of := func(resource string) ledger.Ref {
		return ledger.Ref{Resource: resource, Namespace: "ns", Name: "its-" + resource}
	}
	l := jt.New(kill)
	deep(func(l *jt.Ledger) {
		underFault(l, "first")
		l.Add(trial("first",
			ledger.Difference{Object: of("roles"), Op: ledger.Add},
			ledger.Difference{Object: of("rolebindings"), Op: ledger.Add},
			ledger.Difference{Object: of("services"), Op: ledger.Add, Path: "/spec/ports"},
		))
	})(l)
	var messages []string
	for _, cause := range l.Finish().Causes {
		messages = append(messages, fmt.Sprint(cause.Findings[0].Message, cause.Waivers))
	}
	NewWithT(t).Expect(messages).To(ConsistOf(
		MatchRegexp(`ns/its-roles is extra.*kinds: \[rolebindings, roles\]`), MatchRegexp(`ns/its-services is extra.*kind: services`)))
}

func TestWhatAFaultIsBlamedFor(t *testing.T) {
	jt.Run(t, kill, jt.Cases{
		"a finding on a bystander, after the latest fault": {Fails: "killed at second, ConfigMap ns/theirs belongs to someone else", Steps: deep(func(l *jt.Ledger) {
			underFault(l, "first")
			underFault(l, "second")
			l.Patch(theirs)
		})},
		"a finding on a control that had a fault of its own": {Fails: "killed at first, op writes in a loop", Steps: deep(func(l *jt.Ledger) {
			first := underFault(l, "first")
			underFault(l, "second")
			l.Loop(jt.Patch(first), "/status/at")
		})},
		"not one on a control that had none": {Check: "quiet/idle", Fails: "op writes in a loop", Steps: deep(func(l *jt.Ledger) {
			underFault(l, "first")
			l.Loop(jt.Patch(l.Control("undisturbed")), "/status/at")
		})},
		"not one of a check that fails without it": {Check: bystanders, Fails: "ns/earlier", Also: []string{bystanders}, Steps: func(l *jt.Ledger) {
			l.Patch(jt.ConfigMap("earlier"))
			l.Phase(ledger.PhaseDeep)
			underFault(l, "first")
			l.Patch(theirs)
		}},
		"not one of a check that the profile skips": {Steps: deep(func(l *jt.Ledger) {
			l.Waive(bystanders)
			underFault(l, "first")
			l.Patch(theirs)
		})},
		"not a warning": {Check: "quiet/idle", Warns: "or 60,000 times a week", Steps: deep(func(l *jt.Ledger) {
			first := underFault(l, "first")
			l.Repeat(3, 2*jt.Window, func(int) { l.Patch(first) })
		})},
		"not the retries that it causes": {Steps: deep(func(l *jt.Ledger) {
			first := underFault(l, "first")
			l.Repeat(20, time.Second, func(int) {
				l.Refuse(jt.Patch(first), ledger.Response{Status: http.StatusInternalServerError, Injected: true})
			})
		})},
	})
}

func TestAFindingNamesItsFaultAndKeepsItsRule(t *testing.T) {
	l := jt.New(kill)
	l.Phase(ledger.PhaseDeep)
	underFault(l, "first")
	l.Patch(theirs)
	l.Add(trial("first", ledger.Difference{Object: jt.ConfigMap("child"), Op: ledger.Add}))

	findings := jt.Result(l.Finish(), kill).Findings
	NewWithT(t).Expect(findings).To(HaveEach(HaveField("Fault", "kill:first")))
	NewWithT(t).Expect(findings).To(ConsistOf(HaveField("Rule", "scope"), HaveField("Rule", "restart")))
}
