package secret_test

import (
	"net/http"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// holding is a request in whose body the recorder has found the marker.
func holding(request ledger.Request, encoding string) ledger.Request {
	request.Marker = encoding
	return request
}

// marked is a Secret's version whose labels or annotations hold the marker.
func marked(v *ledger.Version) { v.Marker = "in plain text" }

var secret = ledger.Ref{Resource: "secrets", Namespace: "ns", Name: "copy"}

// plantMarker gives a new control a Secret as its companion.
func plantMarker(l *jt.Ledger) ledger.Ref {
	ref := ledger.Ref{Resource: "secrets", Namespace: "ns", Name: "marked"}
	l.Add(ledger.Entry{Place: &ledger.Place{Object: ref, Part: ledger.Companion, Token: l.Control("marked").Name}})
	return ref
}

// withMarker has the operator read that Secret before the steps.
func withMarker(steps func(*jt.Ledger)) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		read := l.Add(ledger.Entry{Request: &ledger.Request{Operator: jt.Operator, Verb: "get", Object: plantMarker(l)}})
		l.Add(ledger.Entry{Response: &ledger.Response{Request: read, Status: http.StatusOK}})
		steps(l)
	}
}

// generate has the operator create a Secret with a password, of which the entry says the rest.
func generate(l *jt.Ledger, entry ledger.Generated) {
	entry.Request, entry.Key = l.History.Last.Seq+1, "password"
	l.Create(secret)
	l.Add(ledger.Entry{Generated: &entry})
}

func TestWrites(t *testing.T) {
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
		"in a neighbour's write": {Steps: withMarker(func(l *jt.Ledger) {
			l.Write(ledger.Request{Operator: jt.Neighbour, Verb: "patch", Object: l.Control("control"), Marker: "in hex"})
		})},

		"in the data of a new Secret": {Passes: "the marker was in no write but to a Secret's data", Steps: withMarker(func(l *jt.Ledger) { l.Create(secret) })},
		"in its metadata":             {Fails: "in plain text, in the metadata of secrets ns/copy", Steps: func(l *jt.Ledger) { l.Create(secret, marked) }},
		"in its metadata, later":      {Fails: "in the metadata of", Steps: func(l *jt.Ledger) { l.Patch(l.Create(secret), marked) }},
		"in its metadata, by another's hand": {Steps: withMarker(func(l *jt.Ledger) {
			l.NeighbourPatch(l.Create(secret), marked)
			l.Patch(secret, jt.Adds("/data/key"))
		})},

		"a generated password in an earlier write": {
			Fails: `op put the credential that it keeps under "password" in secrets ns/copy in a write to ConfigMap ns/config`,
			Steps: func(l *jt.Ledger) {
				spread := l.History.Last.Seq + 1
				l.Create(jt.ConfigMap("config"))
				generate(l, ledger.Generated{SentIn: []int{spread}})
			},
		},
		"one in its own Secret's metadata": {Fails: "in the metadata of secrets ns/copy", Steps: func(l *jt.Ledger) {
			generate(l, ledger.Generated{SentIn: []int{l.History.Last.Seq + 1}})
		}},
		"one that stays in its Secret": {Passes: "1 credential that it generated was in no write", Steps: func(l *jt.Ledger) { generate(l, ledger.Generated{}) }},

		"no Secret at all":            {Skips: "not exercised: the sample has no Secret, and op generated no password", Steps: func(l *jt.Ledger) { l.Patch(l.Control("a")) }},
		"a Secret that it never read": {Skips: "not exercised: op never read a Secret", Steps: func(l *jt.Ledger) { plantMarker(l) }},
	})
}

func TestLogs(t *testing.T) {
	jt.Run(t, "secret/logs", jt.Cases{
		"a log with the marker": {
			Fails: "op logged a Secret's data, in base64, first on line 7 of logs/op.log",
			Steps: func(l *jt.Ledger) { l.Add(ledger.Entry{Leak: &ledger.Leak{Line: 7, Marker: "in base64"}}) },
		},
		"a log without it": {Passes: "the marker was nowhere in its log", Steps: withMarker(func(*jt.Ledger) {})},
		"a log with generated passwords, as one finding": {
			Fails: `op logged the credential that it keeps under "password" in secrets ns/copy, first on line 3 of logs/op.log`,
			Steps: func(l *jt.Ledger) {
				generate(l, ledger.Generated{LoggedOn: 3})
				generate(l, ledger.Generated{LoggedOn: 9})
			},
		},
		"a log with neither": {
			Passes: "the marker and 1 credential that it generated were nowhere in its log",
			Steps:  withMarker(func(l *jt.Ledger) { generate(l, ledger.Generated{}) }),
		},
	})
}
