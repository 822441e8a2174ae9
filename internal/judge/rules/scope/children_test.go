package scope_test

import (
	"net/http"
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const children = "scope/children"

func watch(l *jt.Ledger, of ledger.Ref) {
	request := ledger.Request{Operator: jt.Operator, Verb: "watch", Object: ledger.Ref{Group: of.Group, Resource: of.Resource}}
	l.Add(ledger.Entry{Response: &ledger.Response{Request: l.Add(ledger.Entry{Request: &request}), Status: http.StatusOK}})
}

// plantLookalike gives the copy "decoy" a child like the operator's own.
func plantLookalike(l *jt.Ledger, ref ledger.Ref, lineage jt.Change) {
	l.Add(ledger.Entry{Place: &ledger.Place{Object: ref, Part: ledger.Lookalike, Token: "decoy"}})
	l.Step(ledger.Create, ref, lineage)
}

func TestTidyingUpALookalike(t *testing.T) {
	child := jt.ConfigMap("decoy-child")
	full, empty := ledger.Request{Verb: "apply", Object: child}, ledger.Request{Verb: "apply", Object: child, OnlyMetadata: true}
	removal := ledger.Request{Verb: "patch", Object: child, OnlyRemoves: true}
	// usual is how it applies a control's child.
	after := func(usual ledger.Request, steps func(*jt.Ledger)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Control("control")
			usual.Object = l.Create(jt.ConfigMap("control-child"), jt.OwnedBy("control"))
			l.Write(usual)
			l.Decoy("decoy")
			plantLookalike(l, child, jt.OwnedBy("decoy"))
			steps(l)
		}
	}
	remake := func(l *jt.Ledger) {
		l.Step(ledger.Delete, child, jt.Gone)
		sent := l.Send(empty)
		l.Store(child, func(v *ledger.Version) { v.UID, v.Deleted = "another", false })
		l.Answer(sent, http.StatusCreated, child)
	}
	const wrote = "wrote to its child ConfigMap ns/decoy-child"
	jt.Run(t, children, jt.Cases{
		"an empty apply":                    {Warns: wrote, Steps: after(full, func(l *jt.Ledger) { l.Write(empty) })},
		"a patch that removes its key":      {Warns: wrote, Steps: after(full, func(l *jt.Ledger) { l.Write(removal, jt.Removes("/data/key")) })},
		"a full apply that changes nothing": {Fails: wrote, Steps: after(full, func(l *jt.Ledger) { l.Write(full) })},
		"an empty apply that adds a label":  {Fails: wrote, Steps: after(full, func(l *jt.Ledger) { l.Write(empty, jt.Adds("/metadata/labels/a")) })},
		"one of a kind that is always so":   {Fails: wrote, Steps: after(empty, func(l *jt.Ledger) { l.Write(empty) })},
		"a patch that undoes the harness's edit": {Fails: wrote, Steps: after(full, func(l *jt.Ledger) {
			l.Write(removal, jt.Removes("/metadata/annotations/handsoff.test~1edit"))
		})},
		"an empty apply that makes it again": {Fails: "created its child", Steps: after(full, remake)},
		"the same, and then a delete": {Warns: "created its child", Steps: after(full, func(l *jt.Ledger) {
			remake(l)
			l.Delete(child, jt.Gone)
		})},
		"no write, and no watch of that kind": {Skips: "not exercised: op watches no kind of which a child could be planted", Steps: after(full, func(*jt.Ledger) {})},
		"no write":                            {Steps: after(full, func(l *jt.Ledger) { watch(l, child) })},
	})
}

func certificate(of string) ledger.Ref {
	return ledger.Ref{Group: "example.com", Resource: "certificates", Namespace: "ns", Name: of + "-tls"}
}

// issue is the second controller's work: a Secret with no owner, a status and an Event.
func issue(l *jt.Ledger, of string) {
	l.Create(ledger.Ref{Resource: "secrets", Namespace: "ns", Name: of + "-tls"}, jt.Naming(of))
	l.Write(ledger.Request{Verb: "update", Object: certificate(of), Subresource: "status"}, jt.Adds("/status/ready"))
	event := l.Event(jt.ConfigMap(of), "Issued")
	event.Object.Name = of + "-tls.1"
	l.Write(event)
}

func TestASecondController(t *testing.T) {
	planted := certificate("decoy")
	after := func(forControl func(*jt.Ledger, string), steps func(*jt.Ledger)) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			watch(l, planted)
			l.Control("control")
			l.Create(jt.ConfigMap("control-notes"), jt.Naming("control"))
			l.Create(certificate("control"), jt.OwnedBy("control"))
			forControl(l, "control")
			l.Decoy("decoy")
			plantLookalike(l, planted, jt.OwnedBy("decoy"))
			steps(l)
		}
	}
	then := func(steps func(*jt.Ledger)) func(*jt.Ledger) { return after(issue, steps) }
	jt.Run(t, children, jt.Cases{
		"it issues the planted child": {Steps: then(func(l *jt.Ledger) { issue(l, "decoy") })},
		"it puts a finalizer on that": {Steps: then(func(l *jt.Ledger) { l.Patch(planted, jt.AddsFinalizer("example.com/revoke")) })},
		"it issues a former match's": {Steps: then(func(l *jt.Ledger) {
			l.Step(ledger.Unmatch, jt.ConfigMap("control"), jt.Excluded)
			l.Settle()
			l.Write(ledger.Request{Verb: "update", Object: certificate("control"), Subresource: "status"}, jt.Sets("/status/ready", 1))
		})},

		"the first sets the child's spec": {Fails: "wrote to its child", Steps: then(func(l *jt.Ledger) { l.Patch(planted, jt.Sets("/spec/hosts", 1)) })},
		"the first writes to the owner":   {Fails: "wrote to it", Steps: then(func(l *jt.Ledger) { l.Patch(jt.ConfigMap("decoy")) })},
		"the first posts about the owner": {Warns: "posted an Event", Steps: then(func(l *jt.Ledger) { l.Write(l.Event(jt.ConfigMap("decoy"), "Seen")) })},
		"the first makes the child again": {Fails: "created its child", Steps: then(func(l *jt.Ledger) {
			l.Step(ledger.Delete, planted, jt.Gone)
			l.Create(planted, jt.OwnedBy("decoy"))
		})},
		"the first makes its other child": {Fails: "created its child ConfigMap", Steps: then(func(l *jt.Ledger) {
			l.Create(jt.ConfigMap("decoy-notes"), jt.Naming("decoy"))
		})},
		"a Secret that the decoy itself owns": {Fails: "created its child secrets", Steps: then(func(l *jt.Ledger) {
			l.Create(ledger.Ref{Resource: "secrets", Namespace: "ns", Name: "key"}, jt.OwnedBy("decoy"))
		})},
		"a Secret for a decoy with no such child": {Fails: "created its child secrets", Steps: then(func(l *jt.Ledger) {
			l.Decoy("bare")
			l.Create(ledger.Ref{Resource: "secrets", Namespace: "ns", Name: "bare-tls"}, jt.Naming("bare"))
		})},
		"a kind whose status it never wrote for a control": {Fails: "wrote to its child", Steps: after(func(*jt.Ledger, string) {}, func(l *jt.Ledger) {
			l.Patch(planted, jt.Adds("/metadata/labels/seen"))
		})},
	})
}
