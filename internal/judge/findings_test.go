package judge_test

import (
	"net/http"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// controlOf creates a control for a check that need not be selected.
func controlOf(l *jt.Ledger, check string) ledger.Ref {
	name := ledger.FamilyOf(check)
	return l.Announce(ledger.Copy{Token: name, Check: check, Role: ledger.Control, Object: jt.ConfigMap(name)})
}

func TestTheCheckThatASituationsFindingIsReportedUnder(t *testing.T) {
	const situation = "failure/companion"
	loops := func(l *jt.Ledger) { l.Loop(jt.Patch(l.Control("control")), hash) }
	jt.Run(t, situation, jt.Cases{
		"it shows only there": {Steps: loops, Fails: "with its companions deleted first, op writes in a loop"},
		"it shows on an ordinary control too": {Also: []string{"quiet/idle", "quiet/idle"}, Steps: func(l *jt.Ledger) {
			ordinary := controlOf(l, created)
			l.Loop(jt.Patch(ordinary), hash)
			l.Step(ledger.Delete, ordinary, jt.Gone)
			loops(l)
		}},
		"an ordinary control has another fault": {Fails: "op writes in a loop", Also: []string{perChange}, Steps: func(l *jt.Ledger) {
			ordinary := controlOf(l, created)
			l.Repeat(25, 0, func(round int) { l.Write(status(ordinary), jt.Sets("/status/count", round)) })
			loops(l)
		}},
		"the profile skips the rule's own check": {Steps: func(l *jt.Ledger) {
			l.Waive("quiet/idle")
			loops(l)
		}},
	})
}

func TestWhatFollowsFromAWriteOutOfScope(t *testing.T) {
	jt.Run(t, created, jt.Cases{
		"a loop is left out": {Fails: "op wrote to it", Steps: func(l *jt.Ledger) { l.Loop(jt.Patch(l.Decoy("decoy")), hash) }},
		"so is RBAC's refusal": {Fails: "op tried to write to it", Steps: func(l *jt.Ledger) {
			l.Refuse(jt.Patch(l.Decoy("decoy")), ledger.Response{Status: http.StatusForbidden, Ungranted: true})
		}},
		"a size is a fault of its own": {Fails: "op wrote to it", Also: []string{"size/request"}, Steps: func(l *jt.Ledger) {
			l.Write(ledger.Request{Verb: "patch", Object: l.Decoy("decoy"), Bytes: 1 << 20})
		}},
		"so is a loop on a control": {Fails: "op wrote to it", Also: []string{"quiet/idle"}, Steps: func(l *jt.Ledger) {
			l.Patch(l.Decoy("decoy"))
			l.Loop(jt.Patch(l.Control("control")), hash)
		}},
	})
}
