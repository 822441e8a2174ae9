package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster"
	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/audit"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/report"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// run is the state of one run.
type run struct {
	// ctx ends, with the cause, when the run cannot go on.
	ctx    context.Context
	abort  context.CancelCauseFunc
	config session.Config
	// id tells what this run makes from what another does.
	id string

	profile   *profile.Profile
	artifacts *report.Folder
	journal   *history.Journal
	host      cluster.Host

	provider cluster.Provider
	access   cluster.Access
	audit    *audit.Reader
	auditing sync.Mutex
	maker    *fixture.Maker
	// actors holds the operator under test, and then its neighbours.
	actors []*actor
	kits   []*fixture.Kit
	// recording returns once the cluster is ready and every actor has its recorder.
	recording      func() error
	recorderImages images

	// These are closed as the run moves on.
	prepared, seeded, started chan struct{}

	// lastProgress is when a line was last shown, on the ledger's clock, and progressLines how many were.
	lastProgress, progressLines atomic.Int64
	// latestProgress is the last such line of this phase, or nil.
	latestProgress atomic.Pointer[string]
	// publishing keeps an older report from replacing a newer one.
	publishing sync.Mutex
	outdated   chan struct{}
	remasker   *ledger.Remasker

	// users are those that the operator under test acts as.
	users []string
	// down is set while the harness acts with the operator stopped.
	down       atomic.Bool
	agenda     agenda
	disturbers disturbers
	pace       pace
	slots      slots

	mu         sync.Mutex
	stages     map[session.StageID]*stage
	bystanders func() ([]*fixture.Object, error)
}

// newRun loads the profile and opens the ledger. A wrong profile ends the run's context, so that it is reported like any other end.
func newRun(ctx context.Context, abort context.CancelCauseFunc, config session.Config) (*run, error) {
	secrets := &redact.Secrets{}
	r := &run{
		ctx: ctx, abort: abort, config: config, id: strings.ToLower(rand.Text()[:8]), stages: map[session.StageID]*stage{}, slots: newSlots(), recorderImages: images{},
		prepared: make(chan struct{}), seeded: make(chan struct{}), started: make(chan struct{}), outdated: make(chan struct{}, 1),
	}
	r.host = cluster.Host{Dir: config.Dir, Logs: logs.NewSet(secrets), Secrets: secrets, Progress: r.progress, Note: r.note, Fail: abort}
	klog.SetLogger(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(r.host.Logs.Open("handsoff")))))
	ctrllog.SetLogger(logr.Discard())

	header, options := ledger.Header{Profile: config.ProfileAsGiven, Flags: config.Overrides.Flags()}, profile.Options{Overrides: config.Overrides, Checks: judge.ChargedChecks()}
	if config.RunLimit > 0 {
		header.Flags = append(header.Flags, "--run-limit", config.RunLimit.String())
	}
	for _, check := range config.Checks {
		header.Checks, options.Checks = append(header.Checks, ledger.Check{ID: check.ID, Says: check.Says}), append(options.Checks, check.ID)
	}
	if slices.ContainsFunc(config.Checks, func(check session.Check) bool { return check.Selected && check.IsDeep() }) {
		r.config.Deep.Seed = cmp.Or(config.Deep.Seed, 1+mathrand.Uint64N(1e6))
		header.Seed = r.config.Deep.Seed
	}
	var err error
	if config.Refusal != "" {
		abort(yamlfile.CommandLine.Errorf("%s", config.Refusal))
	} else if r.profile, err = profile.Load(config.Profile, options); err != nil {
		abort(err)
	} else {
		secrets.MarkPublic(publicWords(r.profile)...)
		header.Operator, header.Policy = r.profile.Operator.Name, r.profile.Policy
		for _, neighbour := range r.profile.Neighbours {
			header.Neighbours = append(header.Neighbours, neighbour.Name)
		}
	}

	if r.artifacts, err = report.OpenFolder(config.Artifacts); err != nil {
		return nil, errors.Join(context.Cause(ctx), err)
	}
	r.remasker = ledger.NewRemasker(r.artifacts.Ledger, secrets)
	r.journal = history.NewJournal(ledger.NewWriter(r.artifacts.Ledger, secrets), header)
	return r, nil
}

// conduct takes the run through its phases, and whatever happens then reports and cleans up.
func (r *run) conduct(specsOver <-chan struct{}) (int, error) {
	go func() {
		<-specsOver
		if !r.checksHaveBegun() {
			r.abort(errors.New("the specs ended before the operator was started"))
		}
	}()
	go r.publishInBackground()
	go r.remaskInBackground()
	await := func(event <-chan struct{}) func() error { return func() error { return r.awaitEvent(event) } }
	var failure error
	// Until the very end the report is a failing one, in case this process is killed and writes no other.
	for _, phase := range []func() error{
		r.publish, r.selectChecks, r.prepare, await(r.seeded), r.start, await(specsOver), r.idle, r.restart, r.deepPhase, r.conclude,
	} {
		if failure = context.Cause(r.ctx); failure == nil {
			failure = phase()
		}
		if failure != nil {
			r.abort(failure)
			failure = context.Cause(r.ctx)
			r.recordFailure(failure)
			break
		}
	}
	_ = r.publishAll() // It is done again below.
	r.tearDown()

	result, err := r.publishLast()
	_, leftBehind := r.said(ledger.ClusterDown, ledger.Error)
	if yamlfile.IsError(failure) && result.Verdict != judge.Fail && !leftBehind {
		return session.ExitUsage, errors.Join(errors.New(report.Printable(result.Reason)), err)
	}
	fmt.Print(report.Console(result, r.artifacts.Dir))
	return ExitCode(result.Verdict), err
}

// ExitCode is that of a run with the verdict.
func ExitCode(verdict judge.Verdict) int {
	return map[judge.Verdict]int{
		judge.Pass: session.ExitPass, judge.Fail: session.ExitFail, judge.Inconclusive: session.ExitInconclusive, judge.Error: session.ExitError,
	}[verdict]
}

// abortOn ends the run at once for an error in the background, which a later phase would otherwise be the first to see.
func (r *run) abortOn(err error) error {
	if err != nil {
		r.abort(err)
	}
	return err
}

func (r *run) checksHaveBegun() bool {
	select {
	case <-r.started:
		return true
	default:
		return false
	}
}

func (r *run) awaitEvent(event <-chan struct{}) error {
	select {
	case <-event:
	case <-r.ctx.Done():
	}
	return context.Cause(r.ctx)
}
