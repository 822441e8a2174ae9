package runner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
)

// prepare brings up the environment, and makes all that seeding needs.
func (r *run) prepare() error {
	if err := r.startCluster(); err != nil {
		return err
	}
	r.enter(ledger.PhaseSeed, r.env.Access.Description)
	if err := r.env.Connect(r.ctx); err != nil {
		return err
	}
	r.planner.noControllerManager = r.env.Access.NoControllerManager
	if err := r.planner.requireReusableControls(); err != nil {
		r.steps.end(ledger.ClusterUp, nil)
		return err
	}

	r.steps.begin(ledger.OperatorDeployed)
	if err := r.runEarlierRelease(); err != nil {
		return environment.Blame(ledger.OperatorDeployed, err)
	}
	if err := r.env.Install(r.ctx); err != nil {
		return err
	}
	if err := r.doWithoutControllerManager(); err != nil {
		return environment.Blame(ledger.OperatorDeployed, err)
	}
	if err := r.stages.prepareWatches(); err != nil {
		return err
	}
	r.inherit()
	close(r.reached.prepared)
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
	r.enter(ledger.PhaseCluster, fmt.Sprintf("%s the %s cluster, for a run of at most %s", verb, wanted.Provider, limit))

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

const needsControllerManager = "it needs kube-controller-manager, which this cluster lacks: "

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
			reason := fmt.Sprintf("%sthe ClusterRole %s is aggregated, and was filled only once", needsControllerManager, role)
			r.planner.waive(judge.Needing(rule.AggregatedRoles), reason)
			break
		}
	}
	return nil
}
