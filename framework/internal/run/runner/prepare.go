package runner

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"

	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/inventory"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/existing"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/kept"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/kind"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/kops"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/token"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/launcher"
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
		return &kept.Cluster{Version: c.Version, Controllers: c.Controllers}
	}
	return &local.Cluster{Version: c.Version, Controllers: c.Controllers, NoAggregatedRoles: !p.UsesAggregatedRoles()}
}

// prepare builds the operators while the cluster starts, and then makes all that seeding needs.
func (r *run) prepare() error {
	if err := r.bringUp(); err != nil {
		return err
	}
	r.enter(ledger.PhaseSeed, r.access.Description)
	if err := r.connect(); err != nil {
		return blame(ledger.ClusterUp, err)
	}
	if err := r.requireReusableControls(); err != nil {
		r.end(ledger.ClusterUp, nil)
		return err
	}
	r.recording = sync.OnceValue(r.startRecorders)
	go r.recording() //nolint:errcheck // start asks for the result.

	r.begin(ledger.OperatorDeployed)
	if err := r.install(); err != nil {
		return blame(ledger.OperatorDeployed, err)
	}
	if err := r.doWithoutControllerManager(); err != nil {
		return blame(ledger.OperatorDeployed, err)
	}
	for i := range r.profile.Watches {
		kit, err := r.maker.Kit(r.ctx, i)
		if err != nil {
			return err
		}
		r.kits = append(r.kits, kit)
		r.slots.tenants[kit.First.Ref] = kit.First
	}
	close(r.prepared)
	return nil
}

func (r *run) bringUp() error {
	wanted := r.profile.Cluster
	r.begin(ledger.ClusterUp)
	verb := "starting"
	if wanted.Provider == profile.Existing || wanted.Reuse != "" {
		verb = "connecting to"
	}
	r.enter(ledger.PhaseCluster, fmt.Sprintf("%s the %s cluster, for a run of at most %s", verb, wanted.Provider, r.limit()))
	// A kops cluster takes long to come up, and has timeouts of its own for that.
	slowToStart := wanted.Provider == profile.Kops
	if !slowToStart {
		go r.enforceLimit()
	}
	r.provider = providerFor(r.profile, r.config.Overrides.Keep)
	for _, operator := range r.profile.Operators() {
		r.actors = append(r.actors, &actor{Operator: operator, launcher: launcher.For(operator, r.host, r.journal)})
	}

	group, ctx := errgroup.WithContext(r.ctx)
	group.Go(func() (err error) {
		r.access, err = r.provider.Up(ctx, r.host)
		if slowToStart {
			go r.enforceLimit()
		}
		if got := r.access.Version; err == nil && !r.access.Shared && wanted.Version != "" && !strings.HasPrefix(got+".", "v"+wanted.Version+".") {
			err = fmt.Errorf("the cluster runs Kubernetes %s, and %s was asked for", got, wanted.Version)
		}
		return blame(ledger.ClusterUp, err)
	})
	group.Go(func() error { return blame(ledger.OperatorDeployed, r.build(ctx)) })
	return group.Wait()
}

// build takes the operators in turn, as two of them may be one program.
func (r *run) build(ctx context.Context) error {
	for _, each := range r.actors {
		if err := each.launcher.Build(ctx); err != nil {
			return err
		}
	}
	// kind's nodes are of this machine's architecture. Those of another cluster have to be asked.
	if r.profile.Cluster.Provider == profile.Kind && r.needsRecorderImage() {
		_, err := r.recorderImages.build(ctx, runtime.GOARCH, r.host.Dir)
		return err
	}
	return nil
}

func (r *run) connect() error {
	// With no nodes, no webhook is still on its way.
	client, err := kube.NewClient(r.access.Admin, func() bool { return r.access.Images == nil || r.broken() || r.down.Load() })
	if err != nil {
		return err
	}
	r.journal.Record(ledger.Entry{Cluster: &ledger.Cluster{
		Provider: r.profile.Cluster.Provider, Version: r.access.Version, Shared: r.access.Shared, Unaudited: len(r.access.AuditLogs) == 0,
		NoControllerManager: r.access.NoControllerManager, OtherWriters: r.profile.Cluster.OtherWriters,
	}})
	r.maker = &fixture.Maker{Run: r.id, Images: r.access.Images, Progress: r.progress, Observer: observer.New(r.ctx, observer.Config{
		Client: client, Journal: r.journal, Profile: r.profile, Tokens: token.NewSource(), Secrets: r.host.Secrets, Shared: r.access.Shared, Marker: r.marker(),
	})}
	r.bystanders = sync.OnceValues(func() ([]*fixture.Object, error) { return r.maker.LoadBystanders(r.ctx, "scope/bystanders") })
	if r.profile.Cluster.Reuse != "" {
		// What a kept run left would be in the way. In an existing cluster that may be a colleague's, so there it stays.
		if _, err := inventory.Clean(r.ctx, client, func(line string) { r.progress("clean    " + line) }); err != nil {
			return err
		}
	}
	if r.access.Shared || r.config.Overrides.Keep && r.profile.Cluster.Provider != profile.Local {
		if err := r.maker.KeepInventory(r.ctx); err != nil {
			return err
		}
	}
	return r.maker.Track(r.ctx, observer.Namespaces)
}

// install applies `setup`, and what each operator needs before it starts.
func (r *run) install() error {
	if err := r.maker.Install(r.ctx, r.profile.Setup); err != nil {
		return err
	}
	r.offerHookRecorders()
	users := make([][]string, len(r.actors))
	for i, each := range r.actors {
		var err error
		if users[i], err = each.launcher.Install(r.ctx, r.maker); err != nil {
			return err
		}
	}
	r.users = users[0]
	return r.openAudit(r.users, slices.Concat(users[1:]...))
}

// marker spares a profile with no Secret the search for one.
func (r *run) marker() *redact.Marker {
	for _, watch := range r.profile.Watches {
		if redact.IsSecret(watch.Control.Object) || slices.ContainsFunc(watch.Control.Companions, redact.IsSecret) {
			return redact.NewMarker(r.host.Secrets)
		}
	}
	return nil
}
