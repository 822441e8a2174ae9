package runner

import (
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func newJournal() *history.Journal {
	return history.NewJournal(ledger.NewWriter(io.Discard, &redact.Secrets{}), ledger.Header{Operator: "op"})
}

func draftOf(kind, name string) profile.Draft {
	return profile.Draft{Subject: filter.Subject{Object: kube.New("v1", kind, "", name)}}
}

func watchWith(decoys ...profile.Draft) *fixture.Watch {
	return &fixture.Watch{Spec: profile.Watch{Decoys: decoys}, Decoys: decoys}
}

func TestRoundsOfACheck(t *testing.T) {
	free, fixed, fixedNamespace := draftOf("Node", filter.Token), draftOf("Node", "one"), draftOf("Namespace", "one")
	allDropped := &fixture.Watch{Spec: profile.Watch{Decoys: []profile.Draft{free}}}
	twoExits := watchWith(free)
	twoExits.Exits = []profile.Draft{free, free}

	for name, c := range map[string]struct {
		watch  *fixture.Watch
		need   session.Need
		rounds []int
		// remark is the kind that must say why rounds are left out.
		remark ledger.RemarkKind
	}{
		"no need":                     {watchWith(), session.Nothing, []int{together}, ""},
		"free names go together":      {watchWith(free, free), session.Decoys, []int{together}, ""},
		"each fixed name goes alone":  {watchWith(fixed, free, fixed), session.Decoys, []int{together, 0, 2}, ""},
		"each exit goes alone":        {twoExits, session.Exits, []int{0, 1}, ""},
		"a fixed name cannot last":    {watchWith(fixed), session.LastingDecoys, nil, ledger.Skipped},
		"a Namespace keeps its name":  {watchWith(free, fixedNamespace), session.Decoys, []int{together}, ledger.Note},
		"no filter":                   {watchWith(), session.Decoys, nil, ledger.Skipped},
		"dropped decoys are no skip":  {allDropped, session.Decoys, nil, ledger.Missing},
		"a passive watch":             {&fixture.Watch{Spec: profile.Watch{Passive: true}}, session.Writes, nil, ledger.Skipped},
		"cluster-admin has no roles":  {&fixture.Watch{}, session.Roles, nil, ledger.Skipped},
		"a profile with no neighbour": {&fixture.Watch{}, session.Neighbours, nil, ledger.Skipped},
	} {
		g := NewWithT(t)
		command := &profile.Profile{Operator: profile.Operator{Command: []string{"op"}}}
		p := &planner{journal: newJournal(), profile: command, checks: []session.Check{{ID: "a/b"}}, noControllerManager: true}
		var rounds []int
		for _, id := range p.plan(session.Plan{Check: "a/b", Need: c.need}, []*fixture.Watch{c.watch}, nil) {
			rounds = append(rounds, id.Round)
		}
		g.Expect(rounds).To(Equal(c.rounds), name)
		for _, kind := range []ledger.RemarkKind{ledger.Skipped, ledger.Missing, ledger.Note} {
			_, recorded := remarkOn(p.journal, "a/b", kind)
			g.Expect(recorded).To(Equal(kind == c.remark), "%s: %s", name, kind)
		}
	}
}

func TestACheckThatTheProfileSkipsHasNoStage(t *testing.T) {
	g := NewWithT(t)
	p := &planner{
		journal: newJournal(),
		profile: &profile.Profile{Skip: []profile.Skip{{Check: "a", Reason: "by design"}}},
		checks:  []session.Check{{ID: "a/b", Selected: true}, {ID: "c/d", Selected: true}},
	}
	g.Expect(p.selectChecks()).To(Succeed())

	watches := []*fixture.Watch{watchWith()}
	g.Expect(p.plan(session.Plan{Check: "a/b"}, watches, nil)).To(BeEmpty())
	g.Expect(p.plan(session.Plan{Check: "c/d"}, watches, nil)).To(HaveLen(1))
}

func TestAV1ProfileKeepsItsChecks(t *testing.T) {
	old, users := session.Check{ID: "scope/created"}, session.Check{ID: "collision/my-own"}
	added, upgrade := session.Check{ID: "collision/name"}, session.Check{ID: "upgrade/workloads"}
	named := session.Check{ID: "failure/quota", Named: true}
	all := []session.Check{old, users, added, upgrade, named}

	g, p := NewWithT(t), &profile.Profile{}
	g.Expect(checksFor(p, all)).To(ConsistOf(old, users, named))
	p.Operator.UpgradeFrom = &profile.Operator{}
	g.Expect(checksFor(p, all)).To(ConsistOf(old, users, upgrade, named))
	p.Policy.APIVersion = policy.V2
	g.Expect(checksFor(p, all)).To(Equal(all))
}
