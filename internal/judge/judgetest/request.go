package judgetest

import (
	"cmp"
	"net/http"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Patch is a small patch of Operator's.
func Patch(ref ledger.Ref) ledger.Request {
	return ledger.Request{Verb: "patch", Object: ref, Bytes: 60}
}

// Read records a list or a watch of Operator's that the API server accepts, and returns its Seq.
func (l *Ledger) Read(request ledger.Request) int {
	request.Operator = Operator
	seq := l.Add(ledger.Entry{Request: &request})
	l.Add(ledger.Entry{Response: &ledger.Response{Request: seq, Status: http.StatusOK}})
	return seq
}

// Send records a write, by Operator unless it names another, and returns its Seq.
func (l *Ledger) Send(request ledger.Request) int {
	request.Write = true
	request.Operator = cmp.Or(request.Operator, Operator)
	request.Manager = request.Operator
	return l.Add(ledger.Entry{Request: &request})
}

// Answer records the response to a request. A success names the object's latest version.
func (l *Ledger) Answer(request, status int, ref ledger.Ref) {
	response := ledger.Response{Request: request, Status: status}
	if latest := l.History.Object(ref).Latest(); latest != nil && response.OK() {
		response.Objects = []ledger.Item{{Namespace: ref.Namespace, Name: ref.Name, ResourceVersion: latest.ResourceVersion}}
	}
	l.Add(ledger.Entry{Response: &response})
}

// Write records a write that succeeds. With no change, it stores no version.
func (l *Ledger) Write(request ledger.Request, changes ...Change) {
	status := http.StatusOK
	if request.Verb == "create" {
		status = http.StatusCreated
	}
	seq := l.Send(request)
	if len(changes) > 0 {
		l.Store(request.Object, changes...)
	}
	l.Answer(seq, status, request.Object)
}

// Refuse records a write that fails.
func (l *Ledger) Refuse(request ledger.Request, response ledger.Response) {
	response.Request = l.Send(request)
	l.Add(ledger.Entry{Response: &response})
}

// Patch has Operator patch an object.
func (l *Ledger) Patch(ref ledger.Ref, changes ...Change) { l.Write(Patch(ref), changes...) }

// NeighbourPatch has Neighbour patch an object.
func (l *Ledger) NeighbourPatch(ref ledger.Ref, changes ...Change) {
	l.Write(ledger.Request{Operator: Neighbour, Verb: "patch", Object: ref}, changes...)
}

// Delete has Operator delete an object.
func (l *Ledger) Delete(ref ledger.Ref, changes ...Change) {
	l.Write(ledger.Request{Verb: "delete", Object: ref}, changes...)
}

// Create has Operator create an object. Its request has the tokens and owners that the changes set.
func (l *Ledger) Create(ref ledger.Ref, changes ...Change) ledger.Ref {
	var body ledger.Version
	for _, change := range changes {
		change(&body)
	}
	seq := l.Send(ledger.Request{Verb: "create", Object: ref, Lineage: body.Lineage})
	l.Store(ref, changes...)
	l.Answer(seq, http.StatusCreated, ref)
	return ref
}

// Loop repeats a write that changes only a timestamp, for over three windows.
func (l *Ledger) Loop(request ledger.Request, path pointer.Pointer) {
	l.Repeat(18, time.Second, func(round int) { l.Write(request, Stamps(path, round)) })
}
