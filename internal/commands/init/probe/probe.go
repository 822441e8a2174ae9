// Package probe runs an operator for a moment on a local cluster, to learn what it watches and what it acts on.
package probe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
)

// Probe says what to run.
type Probe struct {
	// Profile has no watches.
	Profile *profile.Profile
	// Timeout bounds the wait for the operator's first watch.
	Timeout time.Duration
	// Samples returns candidates of a kind that it watches, the likeliest first. Each is an object and then its companions.
	Samples func(schema.GroupVersionKind) ([][]yamlfile.Object, error)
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
	// Child says that it made one of this kind for a sample of another.
	Child bool
	// Outcome is that of the sample which got furthest.
	Outcome
}

// Outcome is what became of a sample.
type Outcome struct {
	Progress Progress
	// Why says what kept it from being Served.
	Why string
	// Candidate is its place among the Samples. NeedsLabels says that it was given the Probe's Labels.
	Candidate   int
	NeedsLabels bool
	// LabelsCompanions says that those needed the labels of the Filter too.
	LabelsCompanions bool
	HasChildren      bool
	// Writes counts those that it drew. A run's time goes by that.
	Writes int
	// Ready is the line that a watch needs to take its status for the working state, or empty.
	Ready string
}

// Progress is how far a sample got.
type Progress int

// The further, the greater.
const (
	Ignored Progress = iota
	// Refused is by the API server or a webhook.
	Refused
	// Stuck drew writes, and did not reach a working state. Unreachable cannot, as the operator calls its pods.
	Stuck
	Unreachable
	Served
)

// ErrSilent marks an operator that ended, or let the time pass, before it watched anything.
var ErrSilent = errors.New("no watch was seen")

type running struct {
	probe   Probe
	env     *environment.Environment
	journal *history.Journal
}

// Run leaves nothing running. The ledger stays in memory.
func (p Probe) Run(ctx context.Context) (_ Result, err error) {
	ctx, abort := context.WithCancelCause(ctx)
	secrets := &redact.Secrets{}
	env := &environment.Environment{
		ID:      "probe",
		Profile: p.Profile,
		Host: cluster.Host{
			Dir: p.Dir, Logs: logs.NewSet(secrets), Secrets: secrets,
			Progress: p.Progress, Note: func(string) {}, Fail: abort,
		},
		Journal: history.NewJournal(ledger.NewWriter(io.Discard, secrets), ledger.Header{Operator: p.Profile.Operator.Name}),
	}
	env.Clock = clock.New(env.Journal)
	defer func() {
		err = cmp.Or(context.Cause(ctx), err)
		abort(nil)
		err = errors.Join(err, env.Stop(context.WithoutCancel(ctx)))
	}()

	p.Progress("cluster  starting the local cluster")
	if err := env.Start(ctx); err != nil {
		return Result{}, err
	}
	env.ChooseClock(ctx)
	p.Progress("start    " + p.Profile.Operator.Name)
	if err := env.Launch(ctx); err != nil {
		return Result{}, err
	}
	r := &running{probe: p, env: env, journal: env.Journal}
	return r.observe(ctx)
}
