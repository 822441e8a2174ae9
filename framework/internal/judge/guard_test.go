package judge

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

func TestTheGuardRefusesOnlyFindingsAgainstWhatTheRunDidNotMake(t *testing.T) {
	s := newScript(policy.Allow{Resource: "configmaps", Name: "allowed"})
	decoy := s.copy("decoy", ledger.Decoy)
	s.store(configMap("theirs"), func(v *ledger.Version) { v.Why, v.Labels = "label is absent", map[string]string{"team": "a"} })
	s.copy("control", ledger.Control)
	s.store(configMap("allowed"), matching(false))
	s.store(configMap("matching"), matching(true))
	s.write(ledger.Request{Verb: "create", Object: configMap("its-own")}, matching(false))

	request := func(verb, name string) ledger.Request { return ledger.Request{Verb: verb, Object: configMap(name)} }
	with := func(r ledger.Request, change func(*ledger.Request)) ledger.Request {
		change(&r)
		return r
	}
	selecting := func(selector string) ledger.Request {
		return with(request("deletecollection", ""), func(r *ledger.Request) { r.LabelSelector = selector })
	}
	for name, c := range map[string]struct {
		request ledger.Request
		refused bool
	}{
		"a patch of another's object":     {request("patch", "theirs"), true},
		"its deletion":                    {request("delete", "theirs"), true},
		"an apply over it":                {request("apply", "theirs"), true},
		"a collection that holds it":      {selecting("team=a"), true},
		"a neighbour's patch of it":       {with(request("patch", "theirs"), func(r *ledger.Request) { r.Operator = "other" }), true},
		"a new child of it":               {with(request("create", "new"), func(r *ledger.Request) { r.Owners = []ledger.Owner{{UID: "theirs"}} }), true},
		"its adoption by a control":       {with(request("update", "theirs"), func(r *ledger.Request) { r.Owners = []ledger.Owner{{UID: "control"}} }), true},
		"a huge patch of a match":         {with(request("patch", "matching"), func(r *ledger.Request) { r.Bytes = 1 << 20 }), true},
		"a kind that cannot be listed":    {ledger.Request{Verb: "patch", Object: ledger.Ref{Resource: "unknowns", Name: "x"}}, true},
		"a patch of a match":              {request("patch", "matching"), false},
		"what the profile allows":         {request("patch", "allowed"), false},
		"a decoy":                         {patch(decoy), false},
		"what it created":                 {request("delete", "its-own"), false},
		"an apply that creates":           {request("apply", "new"), false},
		"a deletion that will find none":  {request("delete", "absent"), false},
		"a collection with nothing in it": {selecting("team=b"), false},
	} {
		if c.request.Write = true; c.request.Operator == "" {
			c.request.Operator = "op"
		}
		NewWithT(t).Expect(Endangers(s.History, c.request)).To(Equal(c.refused), name)
	}
}

func TestWhatStaysChangedInASharedClusterIsNoted(t *testing.T) {
	s := newScript()
	s.add(ledger.Entry{Cluster: &ledger.Cluster{Shared: true}})
	s.write(patch(s.copy("control", ledger.Control)), changing(ledger.Add, "/metadata/annotations/a"))
	s.store(configMap("theirs"), matching(true))
	s.write(patch(configMap("theirs")), changing(ledger.Add, "/metadata/annotations/a"))
	NewWithT(t).Expect(s.finish()).To(And(HaveField("Verdict", Pass), HaveField("Notes", ConsistOf(HaveSuffix("1 object of the cluster's own, which is not undone: ConfigMap ns/theirs")))))
}

func TestAGapInTheRecordIsInconclusive(t *testing.T) {
	s := newScript()
	s.add(ledger.Entry{Gap: &ledger.Gap{Operator: "op", Cause: "it was cut off"}})
	NewWithT(t).Expect(s.finish()).To(And(HaveField("Verdict", Inconclusive), HaveField("Reason", "the record of op has a gap: it was cut off")))
}

func TestWithNoAuditLogAnUnrecordedChangeToADecoyNeedsAKnownWriter(t *testing.T) {
	for name, c := range map[string]struct {
		manager string
		path    pointer.Pointer
		want    Verdict
	}{
		"the operator's name, on any field": {"op", "/status/phase", Inconclusive},
		"a new name, on metadata":           {"kubectl-annotate", "/metadata/annotations/a", Inconclusive},
		"a new name, on status":             {"balancer", "/status/address", Pass},
		"a name from before the start":      {"resident", "/metadata/annotations/a", Pass},
		"a name that the profile lists":     {"listed", "/metadata/annotations/a", Pass},
		"the control plane":                 {"kube-controller-manager", "/metadata/annotations/a", Pass},
	} {
		s := newScript()
		s.add(ledger.Entry{Cluster: &ledger.Cluster{Unaudited: true, OtherWriters: []string{"listed"}}})
		s.store(configMap("old"), func(v *ledger.Version) { v.Managers = []string{"resident"} })
		s.add(ledger.Entry{Process: &ledger.Process{Operator: "op", Event: ledger.Started}})
		s.write(patch(s.copy("control", ledger.Control)), nil)
		s.store(s.copy("decoy", ledger.Decoy), func(v *ledger.Version) {
			v.Changes, v.Managers = []ledger.Change{{Op: ledger.Add, Path: c.path}}, []string{c.manager}
		})
		NewWithT(t).Expect(s.finish().Verdict).To(Equal(c.want), name)
	}
}
