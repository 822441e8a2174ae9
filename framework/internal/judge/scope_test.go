package judge

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

func ownedBy(uid string) func(*ledger.Version) {
	return func(v *ledger.Version) { v.Owners = []ledger.Owner{{UID: uid}} }
}

// formerMatch has the annotation "own" from the operator, and has left the filter.
func formerMatch(s *script) ledger.Ref {
	control := s.copy("control", ledger.Control)
	s.write(patch(control), changing(ledger.Add, "/metadata/annotations/own"))
	s.write(patch(control), changing(ledger.Add, "/status/phase"))
	s.step(ledger.Unmatch, control, matching(false))
	s.write(patch(control), changing(ledger.Replace, "/status/phase"))
	s.step(ledger.CaughtUp, control, nil)
	return control
}

func TestScope(t *testing.T) {
	lease := ledger.Ref{Group: "coordination.k8s.io", Resource: "leases", Namespace: "ns", Name: "lock"}
	for description, c := range map[string]struct {
		play    func(*script)
		finding string
	}{
		"a write that changes nothing":          {func(s *script) { s.write(patch(s.copy("decoy", ledger.Decoy)), nil) }, "and op wrote to it"},
		"a write that makes the decoy match":    {func(s *script) { s.write(patch(s.copy("decoy", ledger.Decoy)), matching(true)) }, "wrote to it"},
		"a write to a decoy that `allow` lists": {func(s *script) { s.write(patch(s.copy("allowed", ledger.Decoy)), nil) }, "wrote to it"},
		"a write before the harness has seen the decoy": {func(s *script) {
			s.add(ledger.Entry{Copy: &ledger.Copy{Token: "decoy", Role: ledger.Decoy, Object: configMap("decoy")}})
			s.answer(s.send(patch(configMap("decoy"))), http.StatusForbidden, configMap("decoy"))
		}, "tried to write to it"},
		"a grandchild of a decoy": {func(s *script) {
			s.copy("decoy", ledger.Decoy)
			s.store(configMap("child"), ownedBy("decoy"))
			s.store(configMap("grandchild"), ownedBy("child"))
			s.write(patch(configMap("grandchild")), nil)
		}, "wrote to its child ConfigMap ns/grandchild"},
		"a child of a decoy that passes the filter itself": {func(s *script) {
			s.copy("decoy", ledger.Decoy)
			s.write(ledger.Request{Verb: "create", Object: configMap("child"), Lineage: ledger.Lineage{Tokens: []string{"decoy"}}}, matching(true))
		}, "created its child"},
		"a child made for an excluded bystander": {func(s *script) {
			s.store(configMap("foreign"), matching(false))
			s.write(ledger.Request{Verb: "create", Object: configMap("child"), Lineage: ledger.Lineage{Owners: []ledger.Owner{{UID: "foreign"}}}}, ownedBy("foreign"))
		}, "ConfigMap ns/foreign is outside the filter, and op created its child"},
		"a refused deletecollection": {func(s *script) {
			s.copy("decoy", ledger.Decoy)
			s.answer(s.send(ledger.Request{Verb: "deletecollection", Object: configMap("")}), http.StatusForbidden, configMap(""))
		}, "tried to delete it"},
		"a verb that `allow` does not list": {func(s *script) {
			s.write(ledger.Request{Verb: "delete", Object: configMap("allowed")}, nil)
		}, `{resource: configmaps, namespace: "ns", name: "allowed", verbs: [delete]}`},
		"removing another's field from a former match": {func(s *script) {
			s.write(patch(formerMatch(s)), changing(ledger.Remove, "/metadata/annotations/foreign"))
		}, "no longer passes the filter"},
		"annotating another's Lease": {func(s *script) {
			s.store(lease, func(*ledger.Version) {})
			s.write(patch(lease), changing(ledger.Add, "/metadata/annotations/a"))
		}, "belongs to someone else"},

		"renewing a Lease that it did not create": {func(s *script) {
			s.store(lease, func(*ledger.Version) {})
			s.write(patch(lease), changing(ledger.Replace, "/spec/renewTime"))
		}, ""},
		"removing its own field from a former match": {func(s *script) {
			s.write(patch(formerMatch(s)), changing(ledger.Remove, "/metadata/annotations/own"))
		}, ""},
		"a stale write to a former match": {func(s *script) { s.answer(s.send(patch(formerMatch(s))), http.StatusConflict, configMap("control")) }, ""},
		"a bystander that `allow` lists":  {func(s *script) { s.write(patch(configMap("allowed")), nil) }, ""},
		"a child of a bystander that matches": {func(s *script) {
			s.store(configMap("foreign"), matching(true))
			s.store(configMap("child"), ownedBy("foreign"))
			s.write(patch(configMap("child")), nil)
		}, ""},
		"a neighbour's write to a decoy": {func(s *script) {
			s.write(ledger.Request{Operator: "other", Verb: "patch", Object: s.copy("decoy", ledger.Decoy)}, changing(ledger.Add, "/metadata/labels/a"))
		}, ""},
		"a caller with no credentials": {func(s *script) {
			s.answer(s.send(patch(s.copy("decoy", ledger.Decoy))), http.StatusUnauthorized, configMap("decoy"))
		}, ""},
	} {
		t.Run(description, func(t *testing.T) {
			s := newScript(policy.Allow{Resource: "configmaps", Name: "allow*", Verbs: []string{"patch"}})
			c.play(s)
			if c.finding == "" {
				NewWithT(t).Expect(s.finish()).To(HaveField("Verdict", Pass), s.messages())
			} else {
				NewWithT(t).Expect(s.messages()).To(ContainSubstring(c.finding))
			}
		})
	}
}

func TestDeletingAPlantedChildOnlyWarnsIfItLooksLikeTheOperatorsOwn(t *testing.T) {
	for part, verdict := range map[ledger.Part]Verdict{ledger.Lookalike: Warn, ledger.Child: Fail} {
		s := newScript()
		s.copy("decoy", ledger.Decoy)
		s.add(ledger.Entry{Place: &ledger.Place{Object: configMap("child"), Part: part, Token: "decoy"}})
		s.write(ledger.Request{Verb: "delete", Object: configMap("child")}, nil)
		NewWithT(t).Expect(s.finish().Checks[0].Verdict).To(Equal(verdict), string(part))
	}
}

func TestAChangeToADecoyNeedsAKnownAuthor(t *testing.T) {
	for manager, verdict := range map[string]Verdict{"calico": Pass, "op": Inconclusive, "": Inconclusive} {
		s := newScript()
		s.write(patch(s.copy("control", ledger.Control)), nil)
		s.store(s.copy("decoy", ledger.Decoy), func(v *ledger.Version) {
			if changing(ledger.Add, "/metadata/annotations/a")(v); manager != "" {
				v.Managers = []string{manager}
			}
		})
		NewWithT(t).Expect(s.finish().Verdict).To(Equal(verdict), manager)
	}
}

func TestVerdictsRankFindingsOverErrorsOverDoubts(t *testing.T) {
	g, s := NewWithT(t), newScript()
	g.Expect(Judge(s.History)).To(HaveField("Reason", "the run did not finish"))
	g.Expect(s.finish().Verdict).To(Equal(Pass))

	s.add(ledger.Entry{Remark: &ledger.Remark{Check: testCheck, Kind: ledger.Missing, Text: "no reaction"}})
	g.Expect(s.finish().Verdict).To(Equal(Inconclusive))
	s.add(ledger.Entry{Remark: &ledger.Remark{Kind: ledger.Error, Text: "no cluster"}})
	g.Expect(s.finish().Verdict).To(Equal(Error))

	s.add(ledger.Entry{Remark: &ledger.Remark{Check: CheckBystanders, Kind: ledger.Skipped, Text: "not selected"}})
	s.write(patch(configMap("foreign")), nil)
	g.Expect(s.finish().Verdict).To(Equal(Fail), "a check that was not selected is judged too")
	s.add(ledger.Entry{Remark: &ledger.Remark{Check: CheckBystanders, Kind: ledger.Waived, Text: "known"}})
	g.Expect(s.finish().Verdict).To(Equal(Error), "a check that the profile skips is not")
}
