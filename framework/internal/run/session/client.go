package session

import (
	"context"
	"fmt"
	"net/rpc"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/rpccall"

	"github.com/handsoff-e2e/handsoff/framework/internal/report/writeview"
)

// Service is the name under which the conductor serves its methods.
const Service = "Conductor"

// socketIn is where the conductor with that private folder listens.
func socketIn(dir string) string { return filepath.Join(dir, "conductor.sock") }

// SpecLog is where the workers' output is kept for the artifacts, if the user does not see it.
func SpecLog(dir string) string { return filepath.Join(dir, "checks.log") }

// Client calls the conductor.
type Client struct {
	rpc *rpc.Client
}

// Dial connects to the conductor with that private folder.
func Dial(dir string) (*Client, error) {
	client, err := rpc.Dial("unix", socketIn(dir))
	if err != nil {
		return nil, fmt.Errorf("connecting to the handsoff conductor: %w", err)
	}
	return &Client{client}, nil
}

// Close hangs up. If a spec of this client is unfinished, the run ends as an error.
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

// Begin announces a check's spec, and returns the reason to show if its plan has no stage.
func (c *Client) Begin(ctx context.Context, check string) (string, error) {
	return rpccall.Do[string](ctx, c.rpc, Service+".Begin", check)
}

// Do has a stage act.
func (c *Client) Do(ctx context.Context, action Call) (Reply, error) {
	return rpccall.Do[Reply](ctx, c.rpc, Service+".Do", action)
}

// Writes returns the operator's writes so far for some of a stage's objects. The call's Verb is not read.
func (c *Client) Writes(ctx context.Context, objects Call) ([]writeview.Write, error) {
	return rpccall.Do[[]writeview.Write](ctx, c.rpc, Service+".Writes", objects)
}

// End reports a check's spec as over.
func (c *Client) End(ctx context.Context, ending Ending) error {
	_, err := rpccall.Do[rpccall.None](ctx, c.rpc, Service+".End", ending)
	return err
}
