package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// prepare brings up the cluster, and takes the scenarios as far as they go before the operator starts.
func (r *run) prepare() error {
	selected := r.selectScenarios()
	if err := r.startCluster(); err != nil {
		return err
	}
	r.Enter(ledger.PhaseSeed, r.env.Access.Description)
	if why := r.env.ChooseClock(r.ctx); why != "" {
		r.journal.Record(ledger.Entry{Clock: &ledger.Clock{Obstacle: why}})
	}
	if err := r.env.Connect(r.ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(r.profile.Watches, func(watch profile.Watch) bool { return r.env.KeepsItsName(watch.Control) }) {
		for _, check := range r.config.Checks {
			r.journal.Remark(check.ID, ledger.Skipped, profile.NamespaceKeepsItsName)
		}
		r.steps.end(ledger.ClusterUp, nil)
		return inconclusiveError("every check was skipped, as " + profile.NamespaceKeepsItsName)
	}

	r.steps.begin(ledger.OperatorDeployed)
	if r.engine.Plan(selected) {
		if err := r.runEarlierRelease(); err != nil {
			return environment.Blame(ledger.OperatorDeployed, err)
		}
	}
	if err := r.env.Install(r.ctx); err != nil {
		return err
	}
	if err := r.doWithoutControllerManager(); err != nil {
		return environment.Blame(ledger.OperatorDeployed, err)
	}
	return r.engine.Seed()
}

// runEarlierRelease leaves that release's own failures to the checks that need it.
func (r *run) runEarlierRelease() error {
	name := r.profile.Operator.UpgradeFrom.Name
	r.Enter(ledger.PhaseEarlier, name+", which makes the objects to take over")
	failure := r.env.StartEarlierRelease(r.ctx)
	if failure != nil {
		failure = fmt.Errorf("%s did not start: %w", name, failure)
	}
	if r.engine.PlayEarlier(failure); r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	if err := r.env.RemoveEarlierRelease(r.ctx, rounds.StopGrace); err != nil {
		return err
	}
	r.Enter(ledger.PhaseSeed, "after "+name+" has stopped")
	return nil
}

func (r *run) startCluster() error {
	wanted := r.profile.Cluster
	verb := "starting"
	if wanted.Provider == profile.Existing || wanted.Reuse != "" {
		verb = "connecting to"
	}
	limit := cmp.Or(r.config.RunLimit, r.profile.RunLimit, r.profile.Policy.DefaultRunLimit(injectsFaults(r.config)))
	r.steps.begin(ledger.ClusterUp)
	r.Enter(ledger.PhaseCluster, fmt.Sprintf("%s the %s cluster, for a run of at most %s", verb, wanted.Provider, limit))

	startClock := func() { go r.enforceLimit(limit) }
	if wanted.Provider == profile.Kops {
		// It takes long to come up, and has timeouts of its own for that.
		r.env.OnClusterUp = startClock
	} else {
		startClock()
	}
	r.env.OnClusterReady = func() { r.steps.end(ledger.ClusterUp, nil) }
	return r.env.StartCluster(r.ctx)
}

// doWithoutControllerManager lets an operator with aggregated roles work. Its rbac checks are
// skipped all the same, as a role that is made or changed later reaches no aggregated one.
func (r *run) doWithoutControllerManager() error {
	if !r.env.Access.NoControllerManager {
		return nil
	}
	aggregated, err := local.FillAggregatedRoles(r.ctx, r.env.Factory.Client.Typed.RbacV1().ClusterRoles())
	if err != nil {
		return err
	}
	bound, err := r.env.Factory.BoundClusterRoles(r.ctx, r.env.Users())
	if err != nil {
		return err
	}
	for _, role := range bound {
		if slices.Contains(aggregated, role) {
			reason := fmt.Sprintf("it needs kube-controller-manager, which this cluster lacks: the ClusterRole %s is aggregated, and was filled only once", role)
			r.journal.Remark("rbac/refused", ledger.Waived, reason)
			r.journal.Remark("rbac/unused", ledger.Waived, reason)
			break
		}
	}
	return nil
}
