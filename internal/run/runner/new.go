package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
	"github.com/handsoff-e2e/handsoff/internal/run/environment"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// newRun loads the profile and opens the ledger. A wrong profile ends the run's context, so that it is reported like any other end.
func newRun(ctx context.Context, abort context.CancelCauseFunc, config session.Config) (*run, error) {
	secrets := &redact.Secrets{}
	logSet := logs.NewSet(secrets)
	klog.SetLogger(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(logSet.Open("handsoff")))))
	ctrllog.SetLogger(logr.Discard())

	if injectsFaults(config) {
		config.Deep.Seed = cmp.Or(config.Deep.Seed, 1)
	}
	loaded, err := loadProfile(config)
	if err != nil {
		abort(err)
		loaded = &profile.Profile{}
	}
	secrets.MarkPublic(publicWords(loaded)...)
	artifacts, err := report.OpenFolder(config.Artifacts)
	if err != nil {
		return nil, errors.Join(context.Cause(ctx), err)
	}
	remasker := ledger.NewRemasker(artifacts.Ledger, secrets)
	journal := history.NewJournal(ledger.NewWriter(artifacts.Ledger, secrets), headerOf(config, loaded))

	r := &run{ctx: ctx, abort: abort, config: config, profile: loaded, journal: journal, steps: steps{journal}}
	r.progress = &progress{journal: journal, log: logSet.Open("handsoff"), secrets: secrets}
	r.env = &environment.Environment{
		ID: strings.ToLower(rand.Text()[:8]), Profile: loaded, Journal: journal, Clock: clock.New(journal), Keep: config.Overrides.Keep,
		Host: cluster.Host{Dir: config.Dir, Logs: logSet, Secrets: secrets, Progress: r.progress.say, Note: r.steps.note, Fail: abort},
	}
	r.publisher = &publisher{
		journal: journal, secrets: secrets, artifacts: artifacts, remasker: remasker, logs: logSet,
		checks: config.Checks, verbose: config.Verbose, outdated: make(chan struct{}, 1),
	}
	r.engine = rounds.New(ctx, r.env, r)
	r.engine.Limit, r.engine.Faults = config.Procs, rounds.Faults{Seed: config.Deep.Seed, Only: config.Deep.Fault}
	r.env.Disturb = r.disturb
	return r, nil
}

func injectsFaults(config session.Config) bool {
	return slices.ContainsFunc(config.Checks, func(check session.Check) bool { return check.Selected && check.IsDeep() })
}

func loadProfile(config session.Config) (*profile.Profile, error) {
	if config.Refusal != "" {
		return nil, yamlfile.CommandLine.Errorf("%s", config.Refusal)
	}
	options := profile.Options{Overrides: config.Overrides, Checks: judge.BuiltInChecks()}
	for _, check := range config.Checks {
		options.Checks = append(options.Checks, check.ID)
	}
	loaded, err := profile.Load(config.Profile, options)
	if err != nil || config.Earlier == nil {
		return loaded, err
	}
	// In the ledger it gives `handsoff report` the same verdict, with no file to find.
	if loaded.Policy.Baseline, err = config.Earlier.For(loaded.Operator.Name, loaded.Policy.Watches); err != nil {
		return nil, yamlfile.CommandLine.Errorf("%v", err)
	}
	return loaded, nil
}

func headerOf(config session.Config, p *profile.Profile) ledger.Header {
	header := ledger.Header{Profile: config.ProfileAsGiven, Flags: config.Overrides.Flags(), Operator: p.Operator.Name, Policy: p.Policy}
	if config.RunLimit > 0 {
		header.Flags = append(header.Flags, "--run-limit", config.RunLimit.String())
	}
	if injectsFaults(config) {
		header.Seed = config.Deep.Seed
	}
	for _, check := range config.Checks {
		header.Checks = append(header.Checks, ledger.Check{ID: check.ID, Says: check.Says})
	}
	for _, neighbour := range p.Neighbours {
		header.Neighbours = append(header.Neighbours, neighbour.Name)
	}
	return header
}
