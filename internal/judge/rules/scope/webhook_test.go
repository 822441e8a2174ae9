package scope_test

import (
	"testing"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

func TestWebhooks(t *testing.T) {
	// admitted is an edit that is stored with a label that the harness did not send.
	admitted := func(l *jt.Ledger, ref ledger.Ref) {
		const label = "/metadata/labels/injected"
		l.AddStep(ledger.Step{Action: ledger.Edit, Object: ref, Admitted: []pointer.Pointer{label}}, jt.Adds(label))
	}
	const changed = "ConfigMap ns/decoy is outside the filter, and op's mutating webhook changed it"
	jt.Run(t, created, jt.Cases{
		"one that the profile installs marks a decoy": {Fails: changed, Steps: func(l *jt.Ledger) {
			l.InstallWebhook()
			admitted(l, l.Decoy("decoy"))
		}},
		"one that the operator creates marks a decoy": {Fails: changed, Steps: func(l *jt.Ledger) {
			l.Create(ledger.Ref{Group: "admissionregistration.k8s.io", Resource: "mutatingwebhookconfigurations", Name: "hook"})
			l.Settle()
			admitted(l, l.Decoy("decoy"))
		}},
		"it changes a bystander": {Check: "scope/bystanders", Fails: "ns/theirs belongs to someone else, and op's mutating webhook", Steps: func(l *jt.Ledger) {
			l.InstallWebhook()
			admitted(l, jt.ConfigMap("theirs"))
		}},
		"it changes a bystander that `allow` lists": {Steps: func(l *jt.Ledger) {
			l.History.Policy.Allow = []policy.Allow{{Resource: "configmaps", Name: "theirs"}}
			l.InstallWebhook()
			admitted(l, jt.ConfigMap("theirs"))
		}},
		"the operator has none": {Steps: func(l *jt.Ledger) { admitted(l, l.Decoy("decoy")) }},
	})
}
