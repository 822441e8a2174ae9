package scope_test

import (
	"testing"

	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

func TestEvents(t *testing.T) {
	jt.Run(t, created, jt.Cases{
		"about a decoy": {
			Warns: "ConfigMap ns/decoy is outside the filter, and op posted an Event about it",
			Steps: func(l *jt.Ledger) { l.Write(l.Event(l.Decoy("decoy"), "Ignored")) },
		},
		"about a control":      {Steps: func(l *jt.Ledger) { l.Write(l.Event(l.Control("control"), "Synced")) }},
		"about a former match": {Steps: func(l *jt.Ledger) { l.Write(l.Event(formerMatch(l), "Released")) }},
		"about a bystander":    {Steps: func(l *jt.Ledger) { l.Write(l.Event(theirs, "Seen")) }},
	})
}

func TestCompanions(t *testing.T) {
	jt.Run(t, created, jt.Cases{
		"a decoy's":   {Fails: "op wrote to its companion ConfigMap ns/decoy-companion", Steps: func(l *jt.Ledger) { l.Patch(l.Companion(l.Decoy("decoy"))) }},
		"a control's": {Steps: func(l *jt.Ledger) { l.Patch(l.Companion(l.Control("control"))) }},
		"a decoy's that passes a filter itself": {Steps: func(l *jt.Ledger) {
			companion := l.Companion(l.Decoy("decoy"))
			l.Step(ledger.Edit, companion, jt.Matching)
			l.Patch(companion)
		}},
	})
}

func TestChildrenOfAFormerMatch(t *testing.T) {
	child := jt.ConfigMap("child")
	afterExit := func(write func(*jt.Ledger)) func(*jt.Ledger) {
		return jt.OnControl(func(l *jt.Ledger, control ledger.Ref) {
			l.Create(child, jt.OwnedBy("control"))
			l.Step(ledger.Unmatch, control, jt.Excluded)
			l.Settle()
			write(l)
		})
	}
	jt.Run(t, "scope/unmatched", jt.Cases{
		"deleting one": {Steps: afterExit(func(l *jt.Ledger) { l.Delete(child, jt.Gone) })},
		"changing one": {Fails: "op still wrote to ConfigMap ns/child", Steps: afterExit(func(l *jt.Ledger) { l.Patch(child, jt.Sets("/data/key", 1)) })},
		"changing one that also serves a match": {Steps: afterExit(func(l *jt.Ledger) {
			l.Control("second")
			l.Write(naming(child, "second"), jt.Naming("second"), jt.Sets("/data/key", 1))
		})},
		"making one": {Fails: "op still created ConfigMap ns/second", Steps: afterExit(func(l *jt.Ledger) {
			l.Create(jt.ConfigMap("second"), jt.OwnedBy("control"))
		})},
	})
}

func TestWhatIsTheOperatorsOwn(t *testing.T) {
	heartbeat := ledger.Ref{Group: "coordination.k8s.io", Resource: "leases", Namespace: "kube-node-lease", Name: "node"}
	sweep := func(selector string) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Write(ledger.Request{Verb: "deletecollection", Object: jt.ConfigMap(""), LabelSelector: selector})
		}
	}
	jt.Run(t, bystanders, jt.Cases{
		"what it created": {Steps: func(l *jt.Ledger) { l.Delete(l.Create(jt.ConfigMap("own")), jt.Gone) }},
		"what another made for that": {Steps: func(l *jt.Ledger) {
			l.Create(jt.ConfigMap("own"))
			l.Store(theirs, jt.OwnedBy("own"))
			l.Patch(theirs)
		}},
		"what the profile installed": {Steps: func(l *jt.Ledger) {
			l.Add(ledger.Entry{Place: &ledger.Place{Object: theirs, Part: ledger.Installed}})
			l.Patch(theirs)
		}},
		"a selector that finds nothing to delete": {Steps: sweep("app=op")},
		"no selector": {Steps: sweep(""), Fails: "belongs to someone else, and op deleted it"},
		"a node's Lease": {Fails: "belongs to someone else", Steps: func(l *jt.Ledger) {
			l.Store(heartbeat)
			l.Patch(heartbeat, jt.Stamps("/spec/renewTime", 1))
		}},
		"another's, by an apply": {Fails: `name: "theirs", verbs: [patch]}`, Steps: func(l *jt.Ledger) {
			l.Store(theirs, jt.Excluded)
			l.Write(ledger.Request{Verb: "apply", Object: theirs})
		}},
	})
}

func TestTheTextOfAPass(t *testing.T) {
	reached := func(check string, delivered, filtered int) func(*jt.Ledger) {
		return func(l *jt.Ledger) {
			l.Add(ledger.Entry{Evidence: &ledger.Evidence{Check: check, Delivered: delivered, Filtered: filtered}})
		}
	}
	jt.Run(t, created, jt.Cases{
		"no decoy":           {Steps: reached(created, 0, 0), Passes: "no decoy written in 0.1 s; control handled after 0s"},
		"delivered":          {Steps: reached(created, 2, 0), Passes: "2 decoys delivered, none written in"},
		"filtered":           {Steps: reached(created, 0, 1), Passes: "1 decoy outside its selectors, none written in"},
		"both":               {Steps: reached(created, 2, 1), Passes: "2 decoys delivered and 1 outside its selectors"},
		"bystanders":         {Steps: reached(bystanders, 3, 0), Check: bystanders, Passes: "3 bystanders delivered"},
		"a passive operator": {Passes: "watch resumed after", Steps: func(l *jt.Ledger) { l.History.Policy.Watches[0].Passive = true }},
	})
}
