package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// work is the worker of `handsoff run`, which has checks act and needs no specs.
func work(ctx context.Context, checks []Check) error {
	job, err := session.WorkerJob()
	if err != nil {
		return err
	}
	selected := slices.DeleteFunc(slices.Clone(checks), func(check Check) bool { return !slices.Contains(job.Checks, check.ID) })
	return actAll(ctx, job.Dir, selected, job.Parallelism)
}

// actAll takes the checks from their seeds to their last Settle, so many at a time. Their failures are in the ledger.
func actAll(ctx context.Context, dir string, checks []Check, parallelism int) (err error) {
	client, err := session.Dial(dir)
	if err != nil {
		return fmt.Errorf("the run could not start: %w", err)
	}
	defer client.Close()
	catchingFailures(func() { err = seedAndStart(ctx, client, checks) })
	if err != nil {
		return fmt.Errorf("the run could not start: %w", err)
	}

	longFirst := func(a, b Check) int { return b.priority() - a.priority() }
	var group errgroup.Group
	group.SetLimit(parallelism)
	catchingFailures(func() {
		for _, check := range slices.SortedStableFunc(slices.Values(checks), longFirst) {
			group.Go(func() error { return check.act(ctx, client) })
		}
		err = group.Wait()
	})
	return err
}

func seedAndStart(ctx context.Context, client *session.Client, checks []Check) error {
	for _, check := range checks {
		stages, err := client.Plan(ctx, check.plan())
		if err != nil {
			return err
		}
		if check.Seed == nil {
			continue
		}
		failure, _, err := perform(ctx, client, stages, check.Seed, false)
		if err != nil {
			return err
		}
		if failure != "" {
			return fmt.Errorf("the Seed of %s failed: %s", check.ID, failure)
		}
	}
	return client.Start(ctx)
}

// act runs the check on each of its stages, and tells the runner how that ended. Call it within catchingFailures.
func (c Check) act(ctx context.Context, client *session.Client) (err error) {
	ending := session.Ending{Check: c.ID, Crash: "the spec " + c.ID + " panicked"}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", c.ID, cause)
			// The other checks now fail too, and the caller keeps only the first error.
			fmt.Fprintf(os.Stderr, "%v\n%s", err, debug.Stack())
		}
		if ctx.Err() != nil {
			ending.Crash = "the run was interrupted"
		}
		_ = client.End(context.WithoutCancel(ctx), ending) // A runner that has gone has made its report.
	}()

	beginErr := client.Begin(ctx, c.ID)
	stages, planErr := client.Plan(ctx, c.plan())
	// Someone else's Run may keep state between its calls.
	failure, own, runErr := perform(ctx, client, stages, c.Run, slices.Contains(judge.BuiltInChecks(), c.ID))
	ending.Crash = ""
	if own {
		ending.Failure = failure
	}
	if err := cmp.Or(beginErr, planErr, runErr); err != nil {
		return fmt.Errorf("the run ended during %s: %w", c.ID, err)
	}
	return nil
}

// perform calls act for every stage, also after one has failed, so that the ledger gets all the
// findings. It returns the first failure, and whether that is one that the ledger does not show.
func perform(ctx context.Context, client *session.Client, ids []session.StageID, act func(context.Context, *Stage), atOnce bool) (failure string, own bool, err error) {
	stages, failures := make([]Stage, len(ids)), make([]failedAssertion, len(ids))
	var group sync.WaitGroup
	for i, id := range ids {
		stages[i] = Stage{client: client, id: id}
		play := func() {
			failures[i] = failureOf(func() { act(ctx, &stages[i]) })
			stages[i].do(ctx, session.Leave, Objects{})
		}
		if atOnce {
			group.Go(play)
		} else {
			play()
		}
	}
	group.Wait()
	for i, stage := range stages {
		if failures[i] != "" && failure == "" {
			failure, own = string(failures[i]), !stage.objected
		}
		err = errors.Join(err, stage.err)
	}
	return failure, own, err
}

// failedAssertion is thrown to the goroutine's own failureOf, since Gomega has one handler for a whole process.
type failedAssertion string

func catchingFailures(act func()) {
	// This puts the suite's own handler back afterwards.
	_ = gomega.InterceptGomegaFailure(func() {
		gomega.RegisterFailHandler(func(message string, _ ...int) { panic(failedAssertion(cmp.Or(message, "an assertion failed"))) })
		act()
	})
}

func failureOf(act func()) (failure failedAssertion) {
	defer func() {
		cause := recover()
		if failure, _ = cause.(failedAssertion); cause != nil && failure == "" {
			panic(cause)
		}
	}()
	act()
	return ""
}
