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
	// The runner must not wait for a process that no longer serves it.
	defer runner.Interrupt()
	// This puts the suite's own handler back afterwards.
	_ = gomega.InterceptGomegaFailure(func() {
		gomega.RegisterFailHandler(func(message string, _ ...int) { panic(failedAssertion(cmp.Or(message, "an assertion failed"))) })
		for conn, id, err := runner.NextCheck(); err == nil; conn, id, err = runner.NextCheck() {
			go checks[slices.IndexFunc(checks, hasID(id))].act(ctx, conn)
		}
	})
}

// failedAssertion is thrown to the check's own goroutine, since Gomega has one handler for a whole process.
type failedAssertion string

// act tells the runner how the check ended.
func (c Check) act(ctx context.Context, runner session.Conn) {
	defer runner.Close()
	defer func() {
		end := session.Call{Verb: session.End}
		switch cause := recover().(type) {
		case nil:
		case failedAssertion:
			end.Failure = string(cause)
		default:
			end.Crash = fmt.Sprintf("it panicked: %v\n%s", cause, debug.Stack())
		}
		_ = runner.Encode(end) // The scenario may be over.
	}()
	c.Run(ctx, &Stage{runner})
}
