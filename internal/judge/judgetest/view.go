package judgetest

import (
	"net/http"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Read records a list or a watch of Operator's that the API server accepts, and returns its Seq.
func (l *Ledger) Read(request ledger.Request) int {
	request.Operator = Operator
	seq := l.Add(ledger.Entry{Request: &request})
	l.Add(ledger.Entry{Response: &ledger.Response{Request: seq, Status: http.StatusOK}})
	return seq
}

// Resync has a new watch carry a control once more.
func (l *Ledger) Resync(control ledger.Ref) {
	watch := l.Read(ledger.Request{Verb: "watch", Object: ConfigMap("")})
	l.Step(ledger.Resync, control)
	l.Add(ledger.Entry{Delivery: &ledger.Delivery{Request: watch, Resync: true, Objects: []ledger.Item{{Namespace: control.Namespace, Name: control.Name}}}})
}
