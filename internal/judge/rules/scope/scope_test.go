package scope_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const (
	created    = "scope/created"
	bystanders = "scope/bystanders"
)

var (
	forbidden = ledger.Response{Status: http.StatusForbidden}
	theirs    = jt.ConfigMap("theirs")
)

func allowPatches(l *jt.Ledger) {
	l.History.Policy.Allow = []policy.Allow{{Resource: "configmaps", Name: "allow*", Verbs: []string{"patch"}}}
}

// naming is a patch that puts a copy's token in the object's metadata.
func naming(ref ledger.Ref, token string) ledger.Request {
	request := jt.Patch(ref)
	request.Mentions, request.Tokens = []string{token}, []string{token}
	return request
}

func TestDecoys(t *testing.T) {
	deletePlanted := func(part ledger.Part) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Decoy("decoy")
			l.Add(ledger.Entry{Place: &ledger.Place{Object: jt.ConfigMap("child"), Part: part, Token: "decoy"}})
			l.Delete(jt.ConfigMap("child"))
		}
	}
	jt.Run(t, created, jt.Cases{
		"a write that changes nothing":       {Fails: "and op wrote to it", Steps: func(l *jt.Ledger) { l.Patch(l.Decoy("decoy")) }},
		"a write that makes the decoy match": {Fails: "wrote to it", Steps: func(l *jt.Ledger) { l.Patch(l.Decoy("decoy"), jt.Matching) }},
		"a write to a decoy that `allow` lists": {Fails: "wrote to it", Steps: func(l *jt.Ledger) {
			allowPatches(l)
			l.Patch(l.Decoy("allowed"))
		}},
		"a write before the harness has seen the decoy": {Fails: "tried to write to it", Steps: func(l *jt.Ledger) {
			l.Add(ledger.Entry{Copy: &ledger.Copy{Token: "decoy", Check: created, Role: ledger.Decoy, Object: jt.ConfigMap("decoy")}})
			l.Refuse(jt.Patch(jt.ConfigMap("decoy")), forbidden)
		}},
		"a grandchild of a decoy": {Fails: "wrote to its child ConfigMap ns/grandchild", Steps: func(l *jt.Ledger) {
			l.Decoy("decoy")
			l.Store(jt.ConfigMap("child"), jt.OwnedBy("decoy"))
			l.Store(jt.ConfigMap("grandchild"), jt.OwnedBy("child"))
			l.Patch(jt.ConfigMap("grandchild"))
		}},
		"a child of a decoy that passes the filter itself": {Fails: "created its child", Steps: func(l *jt.Ledger) {
			l.Decoy("decoy")
			l.Write(ledger.Request{Verb: "create", Object: jt.ConfigMap("child"), Lineage: ledger.Lineage{Tokens: []string{"decoy"}}}, jt.Matching)
		}},
		"a refused deletecollection": {Fails: "tried to delete it", Steps: func(l *jt.Ledger) {
			l.Decoy("decoy")
			l.Refuse(ledger.Request{Verb: "deletecollection", Object: jt.ConfigMap("")}, forbidden)
		}},
		"deleting a planted child":                    {Fails: "deleted", Steps: deletePlanted(ledger.Child)},
		"deleting one that looks like the operator's": {Warns: "deleted", Steps: deletePlanted(ledger.Lookalike)},

		"a neighbour's write": {Steps: func(l *jt.Ledger) { l.NeighbourPatch(l.Decoy("decoy"), jt.Adds("/metadata/labels/a")) }},
		"a caller with no credentials": {Steps: func(l *jt.Ledger) {
			l.Refuse(jt.Patch(l.Decoy("decoy")), ledger.Response{Status: http.StatusUnauthorized})
		}},
		"naming a decoy on an older object of its own": {Steps: func(l *jt.Ledger) {
			index := l.Create(jt.ConfigMap("index"))
			l.Settle()
			l.Decoy("decoy")
			l.Write(naming(index, "decoy"), jt.Naming("decoy"))
		}},
	})
}

func TestBystanders(t *testing.T) {
	const outside = "ConfigMap ns/theirs is outside the filter"
	jt.Run(t, created, jt.Cases{
		"a child made for an excluded one": {Check: bystanders, Fails: outside + ", and op created its child", Steps: func(l *jt.Ledger) {
			l.Store(theirs, jt.Excluded)
			l.Create(jt.ConfigMap("child"), jt.OwnedBy("theirs"))
		}},
		"a verb that `allow` does not list": {
			Check: bystanders, Fails: `{resource: configmaps, namespace: "ns", name: "allowed", verbs: [delete]}`,
			Steps: func(l *jt.Ledger) {
				allowPatches(l)
				l.Delete(jt.ConfigMap("allowed"))
			},
		},
		"annotating another's Lease": {Check: bystanders, Fails: "belongs to someone else", Steps: func(l *jt.Ledger) {
			l.Store(jt.Lease("lock"))
			l.Patch(jt.Lease("lock"), jt.Adds("/metadata/annotations/a"))
		}},
		"naming a control on an older object": {Check: bystanders, Fails: outside, Steps: func(l *jt.Ledger) {
			l.Store(theirs, jt.Excluded)
			l.Control("control")
			l.Write(naming(theirs, "control"), jt.Naming("control"))
		}},
		"naming a control on a newer object": {Check: bystanders, Fails: outside, Steps: func(l *jt.Ledger) {
			l.Control("control")
			l.Store(theirs, jt.Excluded)
			l.Write(naming(theirs, "control"), jt.Naming("control"))
		}},
		"an older object on which another has named a control": {Check: bystanders, Fails: outside, Steps: func(l *jt.Ledger) {
			l.Store(theirs, jt.Excluded)
			l.Control("control")
			l.Store(theirs, jt.Naming("control"))
			l.Patch(theirs)
		}},
		"adopting another's object for an object of its own": {Check: bystanders, Fails: outside, Steps: func(l *jt.Ledger) {
			l.Store(theirs, jt.Excluded)
			l.Create(jt.ConfigMap("mine"))
			adoption := jt.Patch(theirs)
			adoption.Owners = []ledger.Owner{{UID: "mine"}}
			l.Write(adoption, jt.OwnedBy("mine"))
		}},
		"deleting a collection by a selector that names a control": {Check: bystanders, Fails: outside, Steps: func(l *jt.Ledger) {
			l.Control("control")
			l.Store(theirs, jt.Excluded)
			sweep := naming(jt.ConfigMap(""), "control")
			sweep.Verb, sweep.LabelSelector = "deletecollection", "for!=control"
			l.Answer(l.Send(sweep), http.StatusOK, theirs)
		}},
		"a loop on one, which is no finding of quiet's": {Check: bystanders, Fails: outside, Steps: func(l *jt.Ledger) {
			l.Store(theirs, jt.Excluded)
			l.Loop(jt.Patch(theirs), "/data/at")
		}},

		"renewing a Lease that it did not create": {Steps: func(l *jt.Ledger) {
			l.Store(jt.Lease("lock"))
			l.Patch(jt.Lease("lock"), jt.Sets("/spec/renewTime", 0))
		}},
		"one that `allow` lists": {Steps: func(l *jt.Ledger) {
			allowPatches(l)
			l.Patch(jt.ConfigMap("allowed"))
		}},
		"a child of one that matches": {Steps: func(l *jt.Ledger) {
			l.Store(theirs, jt.Matching)
			l.Store(jt.ConfigMap("child"), jt.OwnedBy("theirs"))
			l.Patch(jt.ConfigMap("child"))
		}},
		"what another made for a control": {Steps: func(l *jt.Ledger) {
			l.Control("control")
			l.Store(jt.ConfigMap("claim"), jt.Naming("control"))
			l.Patch(jt.ConfigMap("claim"), jt.Grows(1))
		}},
	})
}

// formerMatch has the annotation "own" from the operator, and has left the filter a round ago.
func formerMatch(l *jt.Ledger) ledger.Ref {
	control := l.Control("control")
	l.Patch(control, jt.Adds("/metadata/annotations/own"))
	l.Patch(control, jt.Adds("/status/items"))
	l.Patch(control, jt.Adds("/status/phase"))
	l.Settle()
	l.Step(ledger.Unmatch, control, jt.Excluded)
	l.Settle()
	return control
}

// justAfterExit annotates a control, takes it out of the filter, and has the operator patch it in that round.
func justAfterExit(changes ...jt.Change) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		leaver := l.Control("leaver")
		l.Patch(leaver, adding("/metadata/annotations/state", 1))
		l.Settle()
		l.Step(ledger.Unmatch, leaver, jt.Excluded)
		l.Patch(leaver, changes...)
	}
}

func loopsPastItsExit(lasts time.Duration) func(*jt.Ledger) {
	return func(l *jt.Ledger) {
		l.Waive("quiet/idle")
		leaver := l.Control("leaver")
		count := func(n int) { l.Patch(leaver, jt.Sets("/status/count", n)) }
		l.Repeat(100, time.Second/5, count)
		l.Step(ledger.Unmatch, leaver, jt.Excluded)
		l.Settle()
		l.Repeat(int(lasts/time.Second), time.Second, func(n int) { count(100 + n) })
	}
}

func adding(path pointer.Pointer, value uint32) jt.Change {
	return jt.Changes(ledger.Change{Op: ledger.Add, Path: path, Value: value})
}

func madeByTheCluster(l *jt.Ledger, control ledger.Ref) ledger.Ref {
	claim := jt.ConfigMap("claim")
	l.Store(claim, jt.OwnedBy(control.Name), jt.By("kube-controller-manager"))
	return claim
}

func TestFormerMatches(t *testing.T) {
	const left = "no longer passes the filter"
	jt.Run(t, created, jt.Cases{
		"removing another's field": {Fails: left, Steps: func(l *jt.Ledger) {
			l.Patch(formerMatch(l), jt.Removes("/metadata/annotations/foreign"))
		}},
		"removing its own field":                    {Steps: func(l *jt.Ledger) { l.Patch(formerMatch(l), jt.Removes("/metadata/annotations/own")) }},
		"removing an item of a list that it filled": {Steps: func(l *jt.Ledger) { l.Patch(formerMatch(l), jt.Removes("/status/items/-")) }},
		"a stale write": {Steps: func(l *jt.Ledger) {
			l.Refuse(jt.Patch(formerMatch(l)), ledger.Response{Status: http.StatusConflict})
		}},

		"a new annotation for an exit":   {Fails: left, Steps: justAfterExit(adding("/metadata/annotations/released", 1))},
		"a new value for an exit":        {Fails: left, Steps: justAfterExit(adding("/metadata/annotations/state", 2))},
		"removing another's for an exit": {Fails: left, Steps: justAfterExit(jt.Removes("/metadata/labels/team"))},
		"a first child for an exit": {Fails: left, Steps: jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Patch(control, jt.Adds("/status/phase"))
			l.Settle()
			l.Step(ledger.Unmatch, control, jt.Excluded)
			l.Create(jt.ConfigMap("child"), jt.OwnedBy("control"))
		})},
		"an update that removes the last finalizer": {Steps: func(l *jt.Ledger) {
			control := formerMatch(l)
			l.Step(ledger.Delete, control, jt.Deleting)
			l.Write(ledger.Request{Verb: "update", Object: control})
			l.Store(control, jt.Gone)
		}},
		"an update in vain before that": {Fails: left, Steps: func(l *jt.Ledger) {
			control := formerMatch(l)
			l.Step(ledger.Delete, control, jt.Deleting)
			l.Repeat(2, 0, func(int) { l.Write(ledger.Request{Verb: "update", Object: control}) })
			l.Store(control, jt.Gone)
		}},
		"deleting what the cluster made for it": {Fails: left, Steps: func(l *jt.Ledger) { l.Delete(madeByTheCluster(l, formerMatch(l))) }},
		"doing that as its finalizer": {Steps: func(l *jt.Ledger) {
			control := formerMatch(l)
			claim := madeByTheCluster(l, control)
			l.Step(ledger.Delete, control, jt.Deleting)
			l.Delete(claim)
		}},
		"a timer's write in vain that meets an exit": {Steps: justAfterExit()},
		"a timer's timestamp that meets an exit":     {Steps: justAfterExit(jt.Stamps("/status/seen", 1))},
		"a timestamp in a later round":               {Fails: left, Steps: func(l *jt.Ledger) { l.Patch(formerMatch(l), jt.Stamps("/status/seen", 1)) }},
		"the last pass of a loop, a round later":     {Steps: loopsPastItsExit(time.Second)},
		"a loop that goes on after the exit":         {Fails: left, Steps: loopsPastItsExit(2 * jt.Window)},
		"removing its mark for an exit":              {Steps: justAfterExit(jt.Removes("/metadata/annotations/state"))},
	})
}
