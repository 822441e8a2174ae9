package secret_test

import (
	"net/http"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/framework/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// holding is a request in whose body the recorder has found the marker.
func holding(request ledger.Request, encoding string) ledger.Request {
	request.Marker = encoding
	return request
}

// marked is a Secret's version whose labels or annotations hold the marker.
func marked(v *ledger.Version) { v.Marker = "in plain text" }

func TestWrites(t *testing.T) {
	secret := ledger.Ref{Resource: "secrets", Namespace: "ns", Name: "copy"}
	jt.Run(t, "secret/writes", jt.Cases{
		"in a status": {
			Fails: "op put a Secret's data, in base64, in a write to ConfigMap ns/control", Fields: []string{"/status/token"},
			Steps: func(l *jt.Ledger) {
				l.Write(holding(jt.Patch(l.Control("control")), "in base64"), jt.Adds("/status/token"))
			},
		},
		"in an Event": {Fails: "in hex, in a write to Event ns/", Steps: func(l *jt.Ledger) {
			l.Write(holding(l.Event(l.Control("control"), "Synced"), "in hex"))
		}},
		"in a write that is refused": {Fails: "in a write to ConfigMap ns/control", Steps: func(l *jt.Ledger) {
			l.Refuse(holding(jt.Patch(l.Control("control")), "in hex"), ledger.Response{Status: http.StatusConflict})
		}},
		"in a neighbour's write": {Steps: func(l *jt.Ledger) {
			l.Write(ledger.Request{Operator: jt.Neighbour, Verb: "patch", Object: l.Control("control"), Marker: "in hex"})
		}},

		"in the data of a new Secret": {Passes: "the marker was in no write but to a Secret's data", Steps: func(l *jt.Ledger) { l.Create(secret) }},
		"in its metadata":             {Fails: "in plain text, in the metadata of secrets ns/copy", Steps: func(l *jt.Ledger) { l.Create(secret, marked) }},
		"in its metadata, later":      {Fails: "in the metadata of", Steps: func(l *jt.Ledger) { l.Patch(l.Create(secret), marked) }},
		"in its metadata, by another's hand": {Steps: func(l *jt.Ledger) {
			l.NeighbourPatch(l.Create(secret), marked)
			l.Patch(secret, jt.Adds("/data/key"))
		}},
	})
}

func TestLogs(t *testing.T) {
	jt.Run(t, "secret/logs", jt.Cases{
		"a log with the marker": {
			Fails: "op logged a Secret's data, in base64, first on line 7 of logs/op.log",
			Steps: func(l *jt.Ledger) { l.Add(ledger.Entry{Leak: &ledger.Leak{Line: 7, Marker: "in base64"}}) },
		},
		"a log without it": {Passes: "the marker was nowhere in its log", Steps: func(l *jt.Ledger) { l.Patch(l.Control("control")) }},
	})
}
