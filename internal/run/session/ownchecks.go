package session

import (
	"context"
	"fmt"
	"net/rpc"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
	"github.com/handsoff-e2e/handsoff/internal/report/writeview"
)

// This file is how a check that a user wrote takes its steps in the runner.

// Service is the name under which the runner serves its methods.
const Service = "Runner"

// Job is one run of such a check, on one watch.
type Job struct {
	ID    int64
	Check string
}

// Verb is a method of framework.Stage.
type Verb int

// End says that the check's function has returned.
const (
	CreateControl Verb = iota
	CreateDecoys
	Edit
	Delete
	Settle
	Writes
	End
)

// Call is a step of a Job, on some of its objects, which are known by number.
type Call struct {
	Job     int64
	Verb    Verb
	Objects []int
	// These are for End. Failure is a failed assertion, and Crash anything worse.
	Failure, Crash string
}

// Reply gives what a call made or asked for.
type Reply struct {
	Objects []int
	Writes  []writeview.Write
	// Over says that the runner has ended the Job, as for want of evidence.
	Over bool
}

// socketIn is where the runner with that private folder listens.
func socketIn(dir string) string { return filepath.Join(dir, "runner.sock") }

// Client calls the runner.
type Client struct{ *rpc.Client }

// Dial connects to the runner.
func (s *Session) Dial() (Client, error) {
	client, err := rpc.Dial("unix", socketIn(s.dir))
	if err != nil {
		err = fmt.Errorf("connecting to the handsoff runner: %w", err)
	}
	return Client{client}, err
}

// Next waits for a Job. It fails once the runner has ended.
func (c Client) Next(ctx context.Context) (Job, error) {
	return rpccall.Do[Job](ctx, c.Client, Service+".Next", rpccall.None(false))
}

// Do takes a step. A runner that has gone has ended the Job.
func (c Client) Do(ctx context.Context, call Call) Reply {
	reply, err := rpccall.Do[Reply](ctx, c.Client, Service+".Do", call)
	reply.Over = reply.Over || err != nil
	return reply
}
