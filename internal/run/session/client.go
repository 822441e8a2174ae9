package session

import (
	"context"
	"fmt"
	"net/rpc"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"

	"github.com/handsoff-e2e/handsoff/internal/report/writeview"
)

// Service is the name under which the runner serves its methods.
const Service = "Runner"

// socketIn is where the runner with that private folder listens.
func socketIn(dir string) string { return filepath.Join(dir, "runner.sock") }

// SpecLog is where the worker's output is kept for the artifacts.
func SpecLog(dir string) string { return filepath.Join(dir, "checks.log") }

// Client calls the runner.
type Client struct {
	rpc *rpc.Client
}

// Dial connects to the runner with that private folder.
func Dial(dir string) (*Client, error) {
	client, err := rpc.Dial("unix", socketIn(dir))
	if err != nil {
		return nil, fmt.Errorf("connecting to the handsoff runner: %w", err)
	}
	return &Client{client}, nil
}

// Close hangs up. If a check of this client is unfinished, the run ends as an error.
func (c *Client) Close() error { return c.rpc.Close() }

// Plan waits until the cluster is ready, and returns the stages of a check.
func (c *Client) Plan(ctx context.Context, plan Plan) ([]StageID, error) {
	return rpccall.Do[[]StageID](ctx, c.rpc, Service+".Plan", plan)
}

// Start launches the operator, and returns once it is seen to work or the wait for that is over.
func (c *Client) Start(ctx context.Context) error {
	_, err := rpccall.Do[rpccall.None](ctx, c.rpc, Service+".Start", rpccall.None(false))
	return err
}

// Begin announces that a check starts to act.
func (c *Client) Begin(ctx context.Context, check string) error {
	_, err := rpccall.Do[rpccall.None](ctx, c.rpc, Service+".Begin", check)
	return err
}

// Do has a stage act.
func (c *Client) Do(ctx context.Context, action Call) (Reply, error) {
	return rpccall.Do[Reply](ctx, c.rpc, Service+".Do", action)
}

// Writes returns the operator's writes so far for some of a stage's objects. The call's Verb is not read.
func (c *Client) Writes(ctx context.Context, objects Call) ([]writeview.Write, error) {
	return rpccall.Do[[]writeview.Write](ctx, c.rpc, Service+".Writes", objects)
}

// End reports that a check has finished acting.
func (c *Client) End(ctx context.Context, ending Ending) error {
	_, err := rpccall.Do[rpccall.None](ctx, c.rpc, Service+".End", ending)
	return err
}
