package runner

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

func (r *run) selectChecks() error {
	checks := slices.Clone(r.config.Checks)
	for _, id := range judge.ChargedChecks() {
		if !slices.ContainsFunc(checks, func(check session.Check) bool { return check.ID == id }) {
			checks = append(checks, session.Check{ID: id})
		}
	}
	for _, check := range checks {
		if i := slices.IndexFunc(r.profile.Skip, func(skip profile.Skip) bool { return profile.Selects(skip.Check, check.ID) }); i >= 0 {
			r.journal.Remark(check.ID, ledger.Waived, "skipped by the profile: "+r.profile.Skip[i].Reason)
		} else if !check.Selected {
			r.journal.Remark(check.ID, ledger.Skipped, ledger.NotSelected)
		}
	}
	return nil
}

// plan lists a check's stages, and records why any watch has none.
func (r *run) plan(plan session.Plan) []session.StageID {
	if _, waived := r.said(plan.Check, ledger.Waived); waived {
		return nil
	}
	var stages []session.StageID
	for _, kit := range r.kits {
		rounds, kind, reason := r.rounds(kit, plan.Need)
		if len(rounds) == 0 {
			if len(r.kits) > 1 && plan.Need != session.Neighbours && plan.Need != session.Roles {
				reason = kit.Watch.Kind.Kind + ": " + reason
			}
			r.journal.Remark(plan.Check, kind, reason)
		}
		if len(rounds) > 0 && plan.Need == session.Decoys && slices.ContainsFunc(kit.Decoys, r.keepsItsName) {
			r.journal.Remark(plan.Check, ledger.Note, "some decoys are left out, as "+namespaceKeepsItsName)
		}
		for _, round := range rounds {
			stages = append(stages, session.StageID{Check: plan.Check, Need: plan.Need, Watch: kit.Index, Round: round})
		}
	}
	return stages
}

// together is the round of all decoys that can exist at once. Any other round is the index of one decoy or exit.
const together = -1

// rounds also says what to record if there is none.
func (r *run) rounds(kit *fixture.Kit, need session.Need) (rounds []int, kind ledger.RemarkKind, reason string) {
	once := func(possible bool, reason string) ([]int, ledger.RemarkKind, string) {
		if possible {
			return []int{together}, "", ""
		}
		return nil, ledger.Skipped, reason
	}
	free := slices.ContainsFunc(kit.Decoys, func(decoy profile.Draft) bool { return !decoy.Fixed() })
	needsFilter := need == session.Decoys || need == session.LastingDecoys || need == session.Exits

	switch {
	case needsFilter && len(kit.Watch.Decoys) == 0:
		return once(false, "the watch has no filter, so there are no decoys")
	case needsFilter && len(kit.Decoys) == 0:
		return nil, ledger.Missing, "every decoy was dropped; see the run's notes, and list some under `excluded`"
	case need == session.LastingDecoys:
		return once(free, "every decoy needs a fixed name, which it cannot keep")
	case need == session.Decoys:
		rounds, _, _ = once(free, "")
		for i, decoy := range kit.Decoys {
			if decoy.Fixed() && !r.keepsItsName(decoy) {
				rounds = append(rounds, i)
			}
		}
		return rounds, ledger.Skipped, namespaceKeepsItsName
	case need == session.Exits:
		for i := range kit.Exits {
			rounds = append(rounds, i)
		}
		return rounds, ledger.Skipped, "nothing that the filter looks at can change on a stored object"
	case need == session.Neighbours:
		return once(len(r.profile.Neighbours) > 0, "the profile has no neighbours")
	case need == session.Secrets:
		return once(kit.HasSecrets(), "the sample is no Secret, and has none of its own as a companion")
	case need == session.Roles:
		return once(r.hasOwnRoles(), "the operator runs as cluster-admin; name its roles with `operator.rbac`")
	case kit.Watch.Passive && (need == session.Writes || need == session.LargeInput):
		return once(false, "the watch is passive")
	case need == session.LargeInput:
		return once(kit.Large != nil, "the sample has no field that is meant for bulk; name one with `largeInput`")
	}
	return once(true, "")
}
