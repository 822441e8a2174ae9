package conductor

import (
	"context"
	"crypto/rand"
	"log"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/framework/internal/audit"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/local"
	"github.com/handsoff-e2e/handsoff/framework/internal/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/launcher"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/observer"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/recorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/token"
)

// actor is the operator under test or a neighbour, with the recorder that is its only way to the cluster.
type actor struct {
	profile.Operator
	launcher launcher.Launcher
	recorder *recorder.Recorder
	access   launcher.Access
}

func (a *actor) stop() {
	a.launcher.Stop(0)
	if a.recorder != nil {
		_ = a.recorder.Close() // Nothing is left to be done about it.
	}
}

// prepare builds the operators while the cluster starts, and then makes all that seeding needs.
func (r *run) prepare() error {
	r.enter(ledger.PhaseCluster, "starting the "+r.profile.Cluster.Provider+" cluster")
	r.provider = &local.Cluster{Version: r.profile.Cluster.Version, Controllers: r.profile.Cluster.Controllers}
	for _, operator := range slices.Concat([]profile.Operator{r.profile.Operator}, r.profile.Neighbours) {
		r.actors = append(r.actors, &actor{Operator: operator, launcher: &launcher.Command{Operator: operator, Host: r.host, Journal: r.journal}})
	}

	var access cluster.Access
	group, ctx := errgroup.WithContext(r.ctx)
	group.Go(func() (err error) {
		access, err = r.provider.Up(ctx, r.host)
		return err
	})
	group.Go(func() error { return r.build(ctx) })
	if err := group.Wait(); err != nil {
		return err
	}

	r.enter(ledger.PhaseSeed, access.Description)
	for _, step := range []func(cluster.Access) error{r.connect, r.admitActors} {
		if err := step(access); err != nil {
			return err
		}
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

// build takes the operators in turn, as two of them may be one program.
func (r *run) build(ctx context.Context) error {
	for _, each := range r.actors {
		if len(each.Build) > 0 {
			r.progress("build    " + each.Name)
		}
		if err := each.launcher.Build(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) connect(access cluster.Access) error {
	client, err := kube.NewClient(access.Admin)
	if err != nil {
		return err
	}
	r.maker = &fixture.Maker{Observer: observer.New(r.ctx, observer.Config{
		Client: client, Journal: r.journal, Profile: r.profile, Tokens: token.NewSource(), Secrets: r.host.Secrets,
	})}
	r.bystanders = sync.OnceValues(func() ([]*fixture.Object, error) { return r.maker.LoadBystanders(r.ctx, "scope/bystanders") })
	if err := r.maker.Track(r.ctx, observer.Namespaces); err != nil {
		return err
	}
	return r.maker.Install(r.ctx, r.profile.Setup)
}

// admitActors gives each operator an identity and a recorder of its own.
func (r *run) admitActors(access cluster.Access) error {
	r.audit = &audit.Reader{Logs: access.AuditLogs, RecordedPrefix: "handsoff-" + rand.Text() + "-"}
	var neighbours []string
	r.audit.Suspect = func(user string) bool { return !slices.Contains(neighbours, user) }
	for i, each := range r.actors {
		identity, err := r.maker.Identity(r.ctx, each.Operator)
		if err != nil {
			return err
		}
		if i > 0 {
			neighbours = append(neighbours, identity.User())
		}
		each.recorder, err = recorder.Start(recorder.Config{
			Operator: each.Name, Upstream: access.Admin, AuditPrefix: r.audit.RecordedPrefix,
			Journal: r.journal, Tokens: r.maker.Tokens, Secrets: r.host.Secrets, BeforeWrite: r.maker.BeforeWrite,
			ErrorLog: log.New(r.host.Logs.Open("handsoff"), "recorder: ", log.LstdFlags),
		})
		if err != nil {
			return err
		}
		each.access = launcher.Access{Server: each.recorder.URL, CA: each.recorder.CA, Token: identity.Token, Namespace: identity.Namespace}
	}
	return nil
}
