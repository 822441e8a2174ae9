package session

import (
	"context"
	"fmt"
	"net/rpc"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/framework/internal/digest"
)

// Service is the name under which the conductor serves its methods.
const Service = "Conductor"

// Socket is where the conductor with that private folder listens.
func Socket(dir string) string { return filepath.Join(dir, "conductor.sock") }

// SpecLog is where the workers' output is kept for the artifacts, if the user does not see it.
func SpecLog(dir string) string { return filepath.Join(dir, "checks.log") }

// Client calls the conductor.
type Client struct {
	rpc *rpc.Client
}

// Dial connects to the conductor with that private folder.
func Dial(dir string) (*Client, error) {
	client, err := rpc.Dial("unix", Socket(dir))
	if err != nil {
		return nil, fmt.Errorf("connecting to the handsoff conductor: %w", err)
	}
	return &Client{client}, nil
}

// Close hangs up. If a spec of this client is unfinished, the run ends as an error.
func (c *Client) Close() error { return c.rpc.Close() }

// None is the argument or the result of a method that has none.
type None bool

func call[Result, Argument any](ctx context.Context, c *Client, method string, argument Argument) (Result, error) {
	var result, none Result
	select {
	case done := <-c.rpc.Go(Service+"."+method, argument, &result, nil).Done:
		return result, done.Error
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Plan waits until the cluster is ready, and returns the stages of a check.
func (c *Client) Plan(ctx context.Context, plan Plan) ([]StageID, error) {
	return call[[]StageID](ctx, c, "Plan", plan)
}

// Start launches the operator, and returns once it is seen to work or the wait for that is over.
func (c *Client) Start(ctx context.Context) error {
	_, err := call[None](ctx, c, "Start", None(false))
	return err
}

// Begin announces a check's spec, and returns the reason to show if its plan has no stage.
func (c *Client) Begin(ctx context.Context, check string) (string, error) {
	return call[string](ctx, c, "Begin", check)
}

// Do has a stage act.
func (c *Client) Do(ctx context.Context, action Call) (Reply, error) {
	return call[Reply](ctx, c, "Do", action)
}

// Writes returns the operator's writes so far for some of a stage's objects. The call's Verb is not read.
func (c *Client) Writes(ctx context.Context, objects Call) ([]digest.Write, error) {
	return call[[]digest.Write](ctx, c, "Writes", objects)
}

// End reports a check's spec as over.
func (c *Client) End(ctx context.Context, ending Ending) error {
	_, err := call[None](ctx, c, "End", ending)
	return err
}
