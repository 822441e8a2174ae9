package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// planner decides which checks run, and on which stages. It records why any does not.
type planner struct {
	journal *history.Journal
	profile *profile.Profile
	checks  []session.Check
	// noControllerManager is known once the cluster is up.
	noControllerManager bool
}

// checksFor leaves out the checks that v2 added, for a v1 profile that does not ask for them. Its reports do not list them.
func checksFor(p *profile.Profile, declared []session.Check) []session.Check {
	return slices.DeleteFunc(slices.Clone(declared), func(check session.Check) bool {
		hasItsKey := p.Operator.UpgradeFrom != nil && slices.Contains(judge.Needing(rule.EarlierRelease), check.ID)
		return judge.AddedInV2(check.ID) && !p.Policy.IsV2() && !check.Named && !hasItsKey
	})
}

// has reports whether the run has a check. The specs do not know which the profile's version leaves out.
func (p *planner) has(id string) bool {
	return slices.ContainsFunc(p.checks, func(check session.Check) bool { return check.ID == id })
}

func (p *planner) selectChecks() error {
	checks := slices.Clone(p.checks)
	for _, id := range judge.BuiltInChecks() {
		if !p.has(id) && !judge.AddedInV2(id) {
			checks = append(checks, session.Check{ID: id})
		}
	}
	for _, check := range checks {
		i := slices.IndexFunc(p.profile.Skip, func(skip profile.Skip) bool { return profile.Selects(skip.Check, check.ID) })
		if i >= 0 {
			p.journal.Remark(check.ID, ledger.Waived, "skipped by the profile: "+p.profile.Skip[i].Reason)
		} else if !check.Selected {
			p.journal.Remark(check.ID, ledger.Skipped, ledger.NotSelected)
		}
	}
	return nil
}

// waive skips checks, with their findings.
func (p *planner) waive(checks []string, reason string) {
	for _, check := range checks {
		p.journal.Remark(check, ledger.Waived, reason)
	}
}

// plan lists a check's stages, and records why any watch has none. dead is as in stages.
func (p *planner) plan(plan session.Plan, watches []*fixture.Watch, dead map[int]bool) []session.StageID {
	if _, waived := remarkOn(p.journal, plan.Check, ledger.Waived); waived || !p.has(plan.Check) {
		return nil
	}
	var ids []session.StageID
	for _, watch := range watches {
		rounds, kind, reason := p.rounds(watch, plan.Need)
		if dead[watch.Index] && len(rounds) > 0 {
			rounds, kind, reason = nil, ledger.Skipped, "it is left out, as the operator was not seen to work on it"
		}
		if len(rounds) == 0 {
			if len(watches) > 1 && plan.Need != session.Neighbours && plan.Need != session.Roles && plan.Need != session.EarlierRelease {
				reason = watch.Spec.Kind.Kind + ": " + reason
			}
			p.journal.Remark(plan.Check, kind, reason)
		}
		if len(rounds) > 0 && plan.Need == session.Decoys && slices.ContainsFunc(watch.Decoys, p.keepsItsName) {
			p.journal.Remark(plan.Check, ledger.Note, "some decoys are left out, as "+namespaceKeepsItsName)
		}
		for _, round := range rounds {
			ids = append(ids, session.StageID{Check: plan.Check, Need: plan.Need, Watch: watch.Index, Round: round})
		}
	}
	return ids
}

// together is the round of all decoys that can exist at once. Any other round is the index of one decoy or exit.
const together = -1

// rounds also says what to record if there is none.
func (p *planner) rounds(watch *fixture.Watch, need session.Need) (rounds []int, kind ledger.RemarkKind, reason string) {
	once := func(possible bool, reason string) ([]int, ledger.RemarkKind, string) {
		if possible {
			return []int{together}, "", ""
		}
		return nil, ledger.Skipped, reason
	}
	free := slices.ContainsFunc(watch.Decoys, func(decoy profile.Draft) bool { return !decoy.Fixed() })
	needsFilter := need == session.Decoys || need == session.LastingDecoys || need == session.Exits

	switch {
	case needsFilter && len(watch.Spec.Decoys) == 0:
		return once(false, "the watch has no filter, so there are no decoys")
	case needsFilter && len(watch.Decoys) == 0:
		return nil, ledger.Missing, "every decoy was dropped; see the run's notes, and list some under `excluded`"
	case need == session.LastingDecoys:
		return once(free, "every decoy needs a fixed name, which it cannot keep")
	case need == session.Decoys:
		rounds, _, _ = once(free, "")
		for i, decoy := range watch.Decoys {
			if decoy.Fixed() && !p.keepsItsName(decoy) {
				rounds = append(rounds, i)
			}
		}
		return rounds, ledger.Skipped, namespaceKeepsItsName
	case need == session.Exits:
		for i := range watch.Exits {
			rounds = append(rounds, i)
		}
		return rounds, ledger.Skipped, "nothing that the filter looks at can change on a stored object"
	case need == session.Neighbours:
		return once(len(p.profile.Neighbours) > 0, "the profile has no neighbours")
	case need == session.EarlierRelease:
		return once(p.profile.Operator.UpgradeFrom != nil, "the profile names no earlier release under `operator.upgradeFrom`")
	case need == session.Secrets:
		mayGenerate := p.profile.Policy.IsV2() && !watch.Spec.Passive
		return once(watch.HasSecrets() || mayGenerate, "the sample is no Secret, and has none of its own as a companion")
	case need == session.Roles:
		return once(hasOwnRoles(p.profile.Operator), "the operator runs as cluster-admin; name its roles with `operator.rbac`")
	case watch.Spec.Passive && (need == session.Writes || need == session.LargeInput):
		return once(false, "the watch is passive")
	case need == session.LargeInput:
		return once(watch.Large != nil, "the sample has no field that is meant for bulk; name one with `largeInput`")
	}
	return once(true, "")
}

// hasOwnRoles is false for a command that runs as cluster-admin.
func hasOwnRoles(operator profile.Operator) bool {
	return operator.InCluster() || len(operator.RBAC) > 0
}
