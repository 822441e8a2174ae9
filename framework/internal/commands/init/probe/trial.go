// Package probe runs an operator for a moment on a local cluster, to learn what it watches and what it acts on.
package probe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/providers/local"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/filter"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/sink"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/token"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/launcher"
)

// Trial says what to run.
type Trial struct {
	Operator          profile.Operator
	Setup             []yamlfile.Object
	KubernetesVersion string
	// Timeout bounds the wait for the operator's first watch.
	Timeout time.Duration
	// Sample returns an object of a kind that it watches, and then that one's companions.
	Sample func(schema.GroupVersionKind) ([]yamlfile.Object, error)
	// Labels is a selector that it may test in its own code, or empty.
	Labels string
	// Dir is private, and Progress shows a line to the user.
	Dir      string
	Progress func(line string)
}

// Result is what the operator showed.
type Result struct {
	// Watched is in the order of the kinds' names.
	Watched []Watched
	// Notes say what will also be in the way of a run.
	Notes []string
}

// Watched is a kind that the operator asked for.
type Watched struct {
	Kind schema.GroupVersionKind
	// Filter is what it had the API server select, but for the Untranslated selectors.
	Filter       filter.Spec
	Untranslated []string
	// NeedsLabels says that it acted only on a sample that passes the Trial's Labels.
	NeedsLabels bool
	// Reacted says that a sample drew a write, and Child that it made one of this kind for a sample of another.
	Reacted, Child bool
	// Refusal says why no sample could be stored.
	Refusal string
}

// ErrSilent marks an operator that ended, or let the time pass, before it watched anything.
var ErrSilent = errors.New("no watch was seen")

type running struct {
	Trial
	host    cluster.Host
	journal *history.Journal
	maker   *fixture.Maker
}

// Run leaves nothing running. The ledger stays in memory.
func (t Trial) Run(ctx context.Context) (_ Result, err error) {
	ctx, abort := context.WithCancelCause(ctx)
	secrets := &redact.Secrets{}
	r := &running{
		Trial:   t,
		host:    cluster.Host{Dir: t.Dir, Logs: logs.NewSet(secrets), Secrets: secrets, Progress: t.Progress, Note: func(string) {}, Fail: abort},
		journal: history.NewJournal(ledger.NewWriter(io.Discard, secrets), ledger.Header{Operator: t.Operator.Name}),
	}
	provider, operator := &local.Cluster{Version: t.KubernetesVersion}, launcher.For(t.Operator, r.host, r.journal)
	defer func() {
		err = cmp.Or(context.Cause(ctx), err)
		abort(nil)
		err = errors.Join(err, provider.Down())
	}()

	t.Progress("cluster  starting the local cluster")
	var access cluster.Access
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return operator.Build(groupCtx) })
	group.Go(func() (err error) {
		access, err = provider.Up(groupCtx, r.host)
		return err
	})
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	if err := r.install(ctx, access, operator); err != nil {
		return Result{}, err
	}
	if err := provider.Ready(ctx); err != nil {
		return Result{}, err
	}

	proxy, err := recorder.Start(recorder.Config{
		Upstream: access.Admin, Tokens: r.maker.Tokens, ErrorLog: log.New(io.Discard, "", 0),
		Keeper: &sink.Intake{Operator: t.Operator.Name, Observer: r.maker.Observer, Fail: abort},
	})
	if err != nil {
		return Result{}, err
	}
	defer proxy.Close()
	t.Progress("start    " + t.Operator.Name)
	if err := operator.Start(ctx, proxy.Endpoint()); err != nil {
		return Result{}, err
	}
	defer operator.Stop(0) //nolint:errcheck // A command always stops.
	return r.observe(ctx)
}

func (r *running) install(ctx context.Context, access cluster.Access, operator launcher.Launcher) error {
	client, err := kube.NewClient(access.Admin, func() bool { return true })
	if err != nil {
		return err
	}
	r.maker = &fixture.Maker{Run: "trial", Progress: r.Progress, Observer: observer.New(ctx, observer.Config{
		Client: client, Journal: r.journal, Profile: &profile.Profile{}, Tokens: token.NewSource(), Secrets: r.host.Secrets,
	})}
	if err := r.maker.Install(ctx, r.Setup); err != nil {
		return err
	}
	_, err = operator.Install(ctx, r.maker)
	return err
}
