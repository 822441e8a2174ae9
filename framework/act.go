package framework

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// serveOwnChecks starts one whenever the runner asks for that, and returns once the runner has ended.
func serveOwnChecks(ctx context.Context, runner *session.Session, checks []Check) {
	client, err := runner.Dial()
	if err != nil {
		// It has refused the profile and gone, or else must not wait for this process.
		runner.Interrupt()
		return
	}
	defer client.Close()
	// This puts the suite's own handler back afterwards.
	_ = gomega.InterceptGomegaFailure(func() {
		gomega.RegisterFailHandler(func(message string, _ ...int) { panic(failedAssertion(cmp.Or(message, "an assertion failed"))) })
		for job, err := client.Next(ctx); err == nil; job, err = client.Next(ctx) {
			check := checks[slices.IndexFunc(checks, func(check Check) bool { return check.ID == job.Check })]
			go check.act(ctx, &Stage{client: client, job: job.ID})
		}
	})
}

// failedAssertion is thrown to the check's own goroutine, since Gomega has one handler for a whole process.
type failedAssertion string

// act tells the runner how the check ended.
func (c Check) act(ctx context.Context, s *Stage) {
	defer func() {
		end := session.Call{Job: s.job, Verb: session.End}
		switch cause := recover().(type) {
		case nil:
		case failedAssertion:
			end.Failure = string(cause)
		default:
			end.Crash = fmt.Sprintf("it panicked: %v\n%s", cause, debug.Stack())
		}
		s.client.Do(ctx, end)
	}()
	c.Run(ctx, s)
}
