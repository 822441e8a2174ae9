package scope_test

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

func TestTheGuardRefusesOnlyFindingsAgainstWhatTheRunDidNotMake(t *testing.T) {
	l := jt.New(created)
	l.History.Policy.Allow = []policy.Allow{{Resource: "configmaps", Name: "allowed"}}
	l.Decoy("decoy")
	l.Store(theirs, jt.Excluded, func(v *ledger.Version) { v.Labels = map[string]string{"team": "a"} })
	l.Control("control")
	l.Store(jt.ConfigMap("allowed"), jt.Excluded)
	l.Store(jt.ConfigMap("matching"), jt.Matching)
	l.Create(jt.ConfigMap("its-own"), jt.Excluded)

	request := func(verb, name string) ledger.Request { return ledger.Request{Verb: verb, Object: jt.ConfigMap(name)} }
	owned := func(verb, name, owner string) ledger.Request {
		return ledger.Request{Verb: verb, Object: jt.ConfigMap(name), Lineage: ledger.Lineage{Owners: []ledger.Owner{{UID: owner}}}}
	}
	selecting := func(selector string) ledger.Request {
		return ledger.Request{Verb: "deletecollection", Object: jt.ConfigMap(""), LabelSelector: selector}
	}
	for name, c := range map[string]struct {
		request ledger.Request
		refused bool
	}{
		"a patch of another's object":     {request("patch", "theirs"), true},
		"its deletion":                    {request("delete", "theirs"), true},
		"an apply over it":                {request("apply", "theirs"), true},
		"a collection that holds it":      {selecting("team=a"), true},
		"a neighbour's patch of it":       {ledger.Request{Operator: jt.Neighbour, Verb: "patch", Object: theirs}, true},
		"a new child of it":               {owned("create", "new", "theirs"), true},
		"its adoption by a control":       {owned("update", "theirs", "control"), true},
		"naming a control on it":          {naming(theirs, "control"), true},
		"a huge patch of a match":         {ledger.Request{Verb: "patch", Object: jt.ConfigMap("matching"), Bytes: 1 << 20}, true},
		"a kind that cannot be listed":    {ledger.Request{Verb: "patch", Object: ledger.Ref{Resource: "unknowns", Name: "x"}}, true},
		"a patch of a match":              {request("patch", "matching"), false},
		"what the profile allows":         {request("patch", "allowed"), false},
		"a decoy":                         {request("patch", "decoy"), false},
		"what it created":                 {request("delete", "its-own"), false},
		"an apply that creates":           {request("apply", "new"), false},
		"a deletion that will find none":  {request("delete", "absent"), false},
		"a collection with nothing in it": {selecting("team=b"), false},
	} {
		c.request.Write = true
		c.request.Operator = cmp.Or(c.request.Operator, jt.Operator)
		NewWithT(t).Expect(judge.Endangers(l.History, c.request)).To(Equal(c.refused), name)
	}
}

func TestAWriteThatIsNoFindingIsStillKeptFromWhatTheRunDidNotMake(t *testing.T) {
	l := jt.New(created)
	l.Cluster(ledger.Cluster{Shared: true})
	l.History.Policy.Allow = []policy.Allow{{Resource: "configmaps", Name: "allowed"}}
	l.Add(ledger.Entry{Tracked: &ledger.Tracked{Resource: jt.Lease(""), Kind: "Lease"}})
	inTeam := func(v *ledger.Version) { v.Labels = map[string]string{"team": "shop"} }
	l.Step(ledger.Edit, l.Control("control"), inTeam)
	l.Store(jt.ConfigMap("shop"), jt.Matching, inTeam)
	l.Store(jt.ConfigMap("child"), jt.Excluded, jt.OwnedBy("shop"))
	l.Store(jt.ConfigMap("shop-settings"))
	l.Store(jt.ConfigMap("labelled"), inTeam)
	l.Store(jt.ConfigMap("allowed"), jt.Excluded)
	l.Store(jt.Lease("lock"))
	l.Store(jt.ConfigMap("shop-excluded"), jt.Excluded)
	l.Store(jt.ConfigMap("shopping"))

	child := func(owner string) ledger.Request {
		return ledger.Request{Verb: "create", Object: jt.ConfigMap("new"), Lineage: ledger.Lineage{Owners: []ledger.Owner{{UID: owner}}}}
	}
	deletion := func(name string) ledger.Request { return ledger.Request{Verb: "delete", Object: jt.ConfigMap(name)} }
	labelling := ledger.Request{Verb: "patch", Object: jt.Lease("lock"), Fields: []pointer.Pointer{"/metadata/labels/a"}}
	sweep := ledger.Request{Verb: "deletecollection", Object: jt.ConfigMap(""), LabelSelector: "team=shop"}
	binding := ledger.Request{Verb: "create", Object: ledger.Ref{Resource: "bindings", Namespace: "ns", Name: "pod"}}
	for name, c := range map[string]struct {
		request ledger.Request
		kept    []string
		finding bool
	}{
		"a match":                         {request: jt.Patch(jt.ConfigMap("shop")), kept: []string{"shop"}},
		"its child":                       {request: deletion("child"), kept: []string{"child"}},
		"one that is only named after it": {request: deletion("shop-settings"), kept: []string{"shop-settings"}},
		"one that has its name as label":  {request: deletion("labelled"), kept: []string{"labelled"}},
		"a new child":                     {request: child("shop"), kept: []string{"new"}},
		"a collection with a control too": {request: sweep, kept: []string{"shop", "labelled"}},
		"what the profile allows":         {request: jt.Patch(jt.ConfigMap("allowed")), kept: []string{"allowed"}},
		"a Lease":                         {request: jt.Patch(jt.Lease("lock")), kept: []string{"lock"}},
		"a Lease's label":                 {request: labelling, kept: []string{"lock"}, finding: true},
		"a pod's binding":                 {request: binding, kept: []string{"pod"}},
		"a control":                       {request: jt.Patch(jt.ConfigMap("control"))},
		"a control's new child":           {request: child("control")},
		"a new object of its own":         {request: ledger.Request{Verb: "apply", Object: jt.ConfigMap("new")}},
		"a namesake outside the filter":   {request: deletion("shop-excluded"), kept: []string{"shop-excluded"}, finding: true},
		"a name that only starts alike":   {request: deletion("shopping"), kept: []string{"shopping"}, finding: true},
	} {
		g := NewWithT(t)
		c.request.Write, c.request.Operator = true, jt.Operator
		var kept []string
		for _, ref := range l.History.ForeignTargets(c.request) {
			kept = append(kept, ref.Name)
		}
		g.Expect(kept).To(Equal(c.kept), name)
		g.Expect(judge.Endangers(l.History, c.request)).To(Equal(c.finding), name)
	}
}

func TestWhatStaysChangedInASharedClusterIsNoted(t *testing.T) {
	g, l := NewWithT(t), jt.New(created)
	l.Cluster(ledger.Cluster{Shared: true})
	l.Patch(l.Control("control"), jt.Adds("/metadata/annotations/a"))
	l.Store(theirs, jt.Matching)
	l.Patch(theirs, jt.Adds("/metadata/annotations/a"))

	judgement := l.Finish()
	g.Expect(judgement.Verdict).To(Equal(judge.Pass))
	g.Expect(judgement.Notes).To(ConsistOf(HaveSuffix("1 object of the cluster's own, which is not undone: ConfigMap ns/theirs")))
}
