package scope_test

import (
	"testing"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/framework/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

func TestWebhooks(t *testing.T) {
	// admitted is an edit that is stored with a label that the harness did not send.
	admitted := func(l *jt.Ledger, ref ledger.Ref) {
		const label = "/metadata/labels/injected"
		l.AddStep(ledger.Step{Action: ledger.Edit, Object: ref, Added: []pointer.Pointer{label}}, jt.Adds(label))
	}
	const changed = "ConfigMap ns/decoy is outside the filter, and op's mutating webhook changed it"
	jt.Run(t, created, jt.Cases{
		"one that the profile installs marks a decoy": {Fails: changed, Steps: func(l *jt.Ledger) {
			l.InstallWebhook()
			admitted(l, l.Decoy("decoy"))
		}},
		"one that the operator creates marks a decoy": {Fails: changed, Steps: func(l *jt.Ledger) {
			l.Create(ledger.Ref{Group: "admissionregistration.k8s.io", Resource: "mutatingwebhookconfigurations", Name: "hook"})
			admitted(l, l.Decoy("decoy"))
		}},
		"it marks only a control": {Steps: func(l *jt.Ledger) {
			l.InstallWebhook()
			l.Decoy("decoy")
			admitted(l, l.Control("control"))
		}},
		"the operator has none": {Steps: func(l *jt.Ledger) { admitted(l, l.Decoy("decoy")) }},
	})
}
