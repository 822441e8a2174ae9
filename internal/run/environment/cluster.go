package environment

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/inventory"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/existing"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kept"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kind"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kops"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/generated"
	"github.com/handsoff-e2e/handsoff/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

func providerFor(p *profile.Profile, keep bool) cluster.Provider {
	c := p.Cluster
	switch c.Provider {
	case profile.Kind:
		return &kind.Cluster{Config: c.Config, Image: c.Image, Version: c.Version, Reuse: c.Reuse, Keep: keep}
	case profile.Kops:
		return &kops.Cluster{Config: c.Config, Version: c.Version, Registry: existing.Registry(c.Registry), Keep: keep}
	case profile.Existing:
		return &existing.Cluster{Kubeconfig: c.Kubeconfig, Context: c.Context, Registry: existing.Registry(c.Registry)}
	}
	if keep {
		keptCluster := &kept.Cluster{Version: c.Version, Options: p.LocalOptions()}
		// An earlier release must find none but its own.
		if p.Operator.UpgradeFrom == nil {
			keptCluster.CRDs = p.CRDs()
		}
		return keptCluster
	}
	return &local.Cluster{Version: c.Version, Options: p.LocalOptions(), NoAggregatedRoles: !p.UsesAggregatedRoles()}
}

func (e *Environment) bringUp(ctx context.Context) (err error) {
	e.Access, err = e.provider.Up(ctx, e.Host)
	if e.OnClusterUp != nil {
		e.OnClusterUp()
	}
	got, wanted := e.Access.Version, e.Profile.Cluster.Version
	if err == nil && !e.Access.Shared && wanted != "" && !strings.HasPrefix(got+".", "v"+wanted+".") {
		return fmt.Errorf("the cluster runs Kubernetes %s, and %s was asked for", got, wanted)
	}
	return err
}

func (e *Environment) connect(ctx context.Context) error {
	noWebhookIsComing := func() bool {
		return !e.Access.HasNodes() && !e.commandsServeWebhooks.Load() || e.Broken() || e.down.Load() || e.earlierHasEnded()
	}
	client, err := kube.NewClient(e.Access.Admin, noWebhookIsComing)
	if err != nil {
		return err
	}
	wanted := e.Profile.Cluster
	e.Journal.Record(ledger.Entry{Cluster: &ledger.Cluster{
		Provider: wanted.Provider, Version: e.Access.Version, Shared: e.Access.Shared, OtherWriters: wanted.OtherWriters,
		Unaudited: len(e.Access.AuditLogs) == 0, NoControllerManager: e.Access.NoControllerManager, SimulatedNode: e.Access.SimulatedNode,
	}})
	tokens := token.NewSource()
	e.Factory = fixture.NewFactory(ctx, observer.Config{
		Client: client, Journal: e.Journal, Profile: e.Profile, Tokens: tokens,
		Secrets: e.Host.Secrets, Marker: e.marker(), Shared: e.Access.Shared,
		Generated: generated.NewTracer(e.Journal, e.Host.Secrets, tokens),
	})
	e.Factory.Run, e.Factory.Progress = e.ID, e.Host.Progress
	e.Factory.HasNodes, e.Factory.Images, e.Factory.CRDKeeper = e.Access.HasNodes(), e.Access.Images, e.Access.CRDKeeper

	if wanted.Reuse != "" {
		// What a kept run left would be in the way. In an existing cluster that may be a colleague's, so there it stays.
		if _, err := inventory.Clean(ctx, client, func(line string) { e.Host.Progress("clean    " + line) }); err != nil {
			return err
		}
	}
	if e.Access.Shared || e.Keep && wanted.Provider != profile.Local {
		if err := e.Factory.KeepInventory(ctx); err != nil {
			return err
		}
	}
	return e.Factory.Observer.Track(ctx, observer.Namespaces)
}

// marker spares a profile with no Secret the search for one.
func (e *Environment) marker() *redact.Marker {
	for _, watch := range e.Profile.Watches {
		if redact.IsSecret(watch.Control.Object) || slices.ContainsFunc(watch.Control.Companions, redact.IsSecret) {
			return redact.NewMarker(e.Host.Secrets)
		}
	}
	return nil
}

// sweep removes from a shared cluster what the run made.
func (e *Environment) sweep(ctx context.Context) error {
	switch {
	case e.Factory == nil || e.Factory.Inventory == nil:
	case e.Keep:
		_ = e.Factory.Inventory.Keep(ctx) // It only saves time.
		if e.Access.Shared {
			e.Host.Note("what the run made is kept; `" + e.Access.Clean + "` removes it")
		}
	default:
		if err := e.Factory.Inventory.Sweep(ctx); err != nil {
			return fmt.Errorf("the cluster is not as it was; `%s` finishes the cleanup: %w", e.Access.Clean, err)
		}
	}
	return nil
}

// RunsPods reports whether a pod can become ready, if only on the simulated node.
func (e *Environment) RunsPods() bool {
	return e.Factory.HasNodes || e.Profile.Cluster.Node == profile.SimulatedNode
}

// KeepsItsName reports whether a copy would stay Terminating, under a name that the next copy needs.
func (e *Environment) KeepsItsName(draft profile.Draft) bool {
	isNamespace := draft.Object.GroupVersionKind().GroupKind() == schema.GroupKind{Kind: "Namespace"}
	return e.Access.NoControllerManager && isNamespace && draft.Fixed()
}
