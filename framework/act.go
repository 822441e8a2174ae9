package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// sideBySide is how many checks act at once in one process. More would only queue in the operator, and lengthen each wait for calm.
const sideBySide = 8

// actAll takes the selected checks from their seeds to their last Settle, with no spec for each. Their failures are in the ledger.
func actAll(ctx context.Context, dir string, checks []Check, selection []session.Check) (err error) {
	if err := seedAndStart(ctx, dir, checks, selection); err != nil {
		return fmt.Errorf("the run could not start: %w", err)
	}
	client, err := session.Dial(dir)
	if err != nil {
		return err
	}
	defer client.Close()

	var selected []Check
	for i, check := range checks {
		if selection[i].Selected {
			selected = append(selected, check)
		}
	}
	slices.SortStableFunc(selected, func(a, b Check) int { return b.priority() - a.priority() })
	var group errgroup.Group
	group.SetLimit(sideBySide)
	catchingFailures(func() {
		for _, check := range selected {
			group.Go(func() error { return check.actAlone(ctx, client) })
		}
		err = group.Wait()
	})
	return err
}

// actAlone is act where no Ginkgo node would catch a panic.
func (c Check) actAlone(ctx context.Context, client *session.Client) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v\n%s", c.ID, cause, debug.Stack())
		}
	}()
	if _, _, err := c.act(ctx, client); err != nil {
		return fmt.Errorf("the run ended during %s: %w", c.ID, err)
	}
	return nil
}

func seedAndStart(ctx context.Context, dir string, checks []Check, selection []session.Check) error {
	client, err := session.Dial(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	for i, check := range checks {
		if !selection[i].Selected {
			continue
		}
		stages, err := client.Plan(ctx, check.plan())
		if err == nil && check.Seed != nil {
			var failure string
			catchingFailures(func() { failure, _, err = perform(ctx, client, stages, check.Seed) })
			if err == nil && failure != "" {
				err = fmt.Errorf("the Seed of %s failed: %s", check.ID, failure)
			}
		}
		if err != nil {
			return err
		}
	}
	return client.Start(ctx)
}

// act runs the check on each of its stages, and tells the conductor how that ended. Call it within catchingFailures.
func (c Check) act(ctx context.Context, client *session.Client) (failure, skipReason string, err error) {
	reason, err := client.Begin(ctx, c.ID)
	ending := session.Ending{Check: c.ID, Crash: "the spec " + c.ID + " panicked"}
	defer func() {
		if ctx.Err() != nil {
			ending.Crash = "the run was interrupted"
		}
		_ = client.End(context.WithoutCancel(ctx), ending) // A conductor that has gone has made its report.
	}()

	stages, planErr := client.Plan(ctx, c.plan())
	failure, own, runErr := perform(ctx, client, stages, c.Run)
	if ending.Crash = ""; own {
		ending.Failure = failure
	}
	if len(stages) == 0 {
		skipReason = cmp.Or(reason, "there is nothing to act with")
	}
	return failure, skipReason, cmp.Or(err, planErr, runErr)
}

// perform calls act for every stage, also after one has failed, so that the ledger gets all the
// findings. It returns the first failure, and whether that is one that the ledger does not show.
func perform(ctx context.Context, client *session.Client, stages []session.StageID, act func(context.Context, *Stage)) (failure string, own bool, err error) {
	for _, id := range stages {
		stage := &Stage{client: client, id: id}
		failed := failureOf(func() { act(ctx, stage) })
		stage.do(ctx, session.Leave, Objects{})
		if failed != "" && failure == "" {
			failure, own = string(failed), !stage.objected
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
