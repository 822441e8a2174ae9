package environment

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/launcher"
)

// earlierRelease runs before anything of the operator's is installed, through a recorder of its own.
type earlierRelease struct {
	operator
	// installed is what its install made.
	installed []ledger.Ref
}

// StartEarlierRelease applies `setup`, and builds, installs and launches the earlier release.
// It comes between Connect and Install. Whether or not it fails, RemoveEarlierRelease must follow.
func (e *Environment) StartEarlierRelease(ctx context.Context) error {
	spec := *e.Profile.Operator.UpgradeFrom
	e.earlier = &earlierRelease{operator: operator{spec: spec, launcher: launcher.For([]profile.Operator{spec}, e.Host, e.Journal, e.Clock)[0]}}
	e.beginRecorders(ctx)
	early, late := e.Profile.SetupSteps()
	if err := e.Factory.Install(ctx, early); err != nil {
		return err
	}

	installs := func(h *history.History) []ledger.Ref { return slices.Clone(h.Installs) }
	before := history.Read(e.Journal, installs)
	err := e.launchEarlier(ctx, &e.earlier.operator)
	e.earlier.installed = history.Read(e.Journal, installs)[len(before):]
	if err != nil {
		return err
	}
	return e.Factory.Install(ctx, slices.DeleteFunc(late, func(object yamlfile.Object) bool {
		_, _, unknown := e.Factory.Client.Locate(object.GroupVersionKind())
		return unknown != nil
	}))
}

func (e *Environment) launchEarlier(ctx context.Context, o *operator) error {
	if err := o.launcher.Build(ctx); err != nil {
		return err
	}
	if err := e.installOperator(ctx, o); err != nil {
		return err
	}
	if err := e.AwaitRecorders(); err != nil {
		return err
	}
	if e.Access.NoControllerManager {
		if _, err := local.FillAggregatedRoles(ctx, e.Factory.Client.Typed.RbacV1().ClusterRoles()); err != nil {
			return err
		}
	}
	if err := e.startRecorder(ctx, o); err != nil {
		return err
	}
	e.commandsServeWebhooks.Store(o.webhooks != nil)
	return o.start(ctx)
}

// RemoveEarlierRelease stops it, by force after grace, and removes what would be in the operator's way.
func (e *Environment) RemoveEarlierRelease(ctx context.Context, grace time.Duration) error {
	earlier := e.earlier
	if err := earlier.launcher.Stop(grace); err != nil {
		return err
	}
	if earlier.recorder != nil {
		// A write that stayed in flight would hold up each later wait of the run.
		e.awaitLastAnswers(ctx, &earlier.operator)
	}
	earlier.close()
	e.earlier = nil
	e.commandsServeWebhooks.Store(false)
	registered := history.Read(e.Journal, func(h *history.History) []ledger.Ref { return webhooksMadeBy(h, earlier.spec.Name) })
	if err := e.Factory.MakeWay(ctx, slices.Concat(earlier.installed, registered)); err != nil {
		return fmt.Errorf("removing %s: %w", earlier.spec.Name, err)
	}
	return e.Factory.ReleaseLeases(ctx)
}

// webhooksMadeBy lists the configurations that an operator registered by itself.
func webhooksMadeBy(h *history.History, operator string) (refs []ledger.Ref) {
	for _, configuration := range slices.Concat(h.Resource(evidence.Mutating).Objects, h.Resource(evidence.Validating).Objects) {
		if configuration.Creator == operator {
			refs = append(refs, configuration.Ref)
		}
	}
	return refs
}

// earlierHasEnded reports whether the earlier release has exited in the phase that needs it.
func (e *Environment) earlierHasEnded() bool {
	return history.Read(e.Journal, func(h *history.History) bool {
		return h.BeforeUpgrade() && evidence.Exited(h.OfEarlierRelease(), h.EarlierRelease) != ""
	})
}

// shieldBystanders refuses the earlier release what a shared cluster's recorder would. An
// operator with the same fault would otherwise find its work done there, write nothing, and pass.
func (e *Environment) shieldBystanders(request ledger.Request) (recorder.Fault, error) {
	endangers := func(h *history.History) bool { return judge.Endangers(h, request) }
	if request.Write && !request.Object.IsEvent() && history.Read(e.Journal, endangers) {
		return recorder.Fault{Status: http.StatusForbidden}, nil
	}
	return recorder.Fault{}, nil
}
