package scope_test

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	jt "github.com/handsoff-e2e/handsoff/framework/internal/judge/judgetest"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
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
