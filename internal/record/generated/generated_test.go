package generated

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

const (
	random      = "x7Kq2mVb9TzR4wLp8NcY"
	pemKey      = "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEEIBkg4LVWM9nuwNSk3yByxZpY\nRjBnVJk5oAoGCCqGSM49\n-----END EC PRIVATE KEY-----"
	certificate = "-----BEGIN CERTIFICATE-----\nMIIBhTCCASugAwIBAgIQIRi6zePL6mKjOipn\n-----END CERTIFICATE-----\n"
)

var control = ledger.Ref{Resource: "widgets", Namespace: "ns", Name: "control"}

// store is the write with the number 10.
func store(t *Tracer, key, value string) {
	t.Sent(10, ledger.Request{}, wire.Secret{Data: map[string][]byte{key: []byte(value)}})
}

func send(t *Tracer, seq int, body string) { t.Sent(seq, ledger.Request{Body: body}, wire.Secret{}) }

// controlHolds stores a version of the control with the password, by a step of the harness's or not.
func controlHolds(t *Tracer, byHarness bool) {
	t.journal.Record(ledger.Entry{Copy: &ledger.Copy{Token: "control", Role: ledger.Control, Object: control}})
	t.Stored(control, 7, []byte(random))
	t.journal.Record(ledger.Entry{Version: &ledger.Version{Object: control, ResourceVersion: 7}})
	if byHarness {
		t.journal.Record(ledger.Entry{Step: &ledger.Step{Action: ledger.Edit, Object: control, ResourceVersion: 7}})
	}
}

func TestWhereACredentialWent(t *testing.T) {
	password := func(loggedOn int, sentIn ...int) []ledger.Generated {
		return []ledger.Generated{{Request: 10, Key: "password", SentIn: sentIn, LoggedOn: loggedOn}}
	}
	for name, c := range map[string]struct {
		steps func(*Tracer)
		log   string
		want  []ledger.Generated
	}{
		"nowhere": {steps: func(t *Tracer) { store(t, "password", random) }, log: "stored " + random[:12] + "...\n", want: password(0)},
		"before and after its Secret": {want: password(2, 9, 11), log: "starting\nusing " + random + "\n" + random, steps: func(t *Tracer) {
			send(t, 9, `{"data":{"db.conf":"password=`+random+`"}}`)
			store(t, "password", random)
			send(t, 11, base64.StdEncoding.EncodeToString([]byte("user:"+random)))
		}},
		"also into a URL in its Secret": {want: password(0), steps: func(t *Tracer) {
			t.Sent(10, ledger.Request{}, wire.ReadSecret([]byte(`{"stringData":{"dsn":"db://me:`+random+`@host","password":"`+random+`"}}`)))
		}},
		"into its Secret's annotations": {want: password(0, 10), steps: func(t *Tracer) {
			t.Sent(10, ledger.Request{}, wire.ReadSecret([]byte(`{"metadata":{"annotations":{"a":"`+random+`"}},"stringData":{"password":"`+random+`"}}`)))
		}},
		"into the control's status, and then its Secret": {want: password(0, 9), steps: func(t *Tracer) {
			send(t, 9, random)
			controlHolds(t, false)
			store(t, "password", random)
		}},
		"a private key, but not another or its certificate": {
			log:  strings.Replace(pemKey, "Bkg4", "Ckg4", 1) + certificate,
			want: []ledger.Generated{{Request: 10, Key: "tls.key", SentIn: []int{12}}},
			steps: func(t *Tracer) {
				store(t, "tls.key", pemKey)
				send(t, 11, strconv.Quote(certificate))
				send(t, 12, strconv.Quote(pemKey))
			},
		},
		"more text than can wait": {want: password(0, 9, 12), steps: func(t *Tracer) {
			send(t, 9, random)
			store(t, "password", random)
			t.Stored(control, 7, make([]byte, maxWaiting))
			send(t, 12, random)
		}},

		"a value that an object held first": {log: random, steps: func(t *Tracer) {
			t.Stored(ledger.Ref{Resource: "configmaps", Name: "settings"}, 5, []byte(random))
			store(t, "password", random)
			send(t, 11, random)
		}},
		"one from the spec, which the harness's watch showed late": {steps: func(t *Tracer) {
			store(t, "password", random)
			send(t, 11, random)
			controlHolds(t, true)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			g, secrets := NewWithT(t), &redact.Secrets{}
			var file bytes.Buffer
			journal := history.NewJournal(ledger.NewWriter(&file, secrets), ledger.Header{})
			tracer := NewTracer(journal, secrets, token.Finder("zzzz"))
			c.steps(tracer)
			tracer.Finish([]byte(c.log))

			var got []ledger.Generated
			for _, each := range history.Read(journal, func(h *history.History) []history.Stamped[ledger.Generated] { return h.Generated }) {
				got = append(got, each.Entry)
			}
			g.Expect(got).To(Equal(c.want))
			g.Expect(file.String()).NotTo(ContainSubstring(random))
		})
	}
}
