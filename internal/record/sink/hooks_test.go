package sink

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
)

func TestOnlyWhatAHookCreatesBecomesPartOfTheInstall(t *testing.T) {
	g, secrets := NewWithT(t), &redact.Secrets{}
	client, err := kube.NewClient(localtest.Start(t, secrets).Admin, func() bool { return true })
	g.Expect(err).To(Succeed())
	journal := history.NewJournal(ledger.NewWriter(io.Discard, secrets), ledger.Header{Operator: "op"})
	hooks := Hooks{&Sink{Operator: "op-pre-install", Observer: observer.New(t.Context(), observer.Config{
		Client: client, Journal: journal, Profile: &profile.Profile{}, Tokens: token.NewSource(), Secrets: secrets,
	})}}

	partAfter := func(verb, namespace string) ledger.Part {
		ref := ledger.Ref{Resource: "namespaces", Name: namespace}
		g.Expect(hooks.Admit(recorder.Arrival{Version: "v1", Request: ledger.Request{Verb: verb, Write: true, Object: ref}})).Error().To(Succeed())
		return history.Read(journal, func(h *history.History) ledger.Part { return h.Object(ref).Part })
	}
	g.Expect(partAfter("apply", "default")).To(BeEmpty())
	g.Expect(partAfter("delete", "absent")).To(BeEmpty())
	g.Expect(partAfter("create", "new")).To(Equal(ledger.Installed))
}
