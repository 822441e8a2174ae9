// Package rpccall gives net/rpc's calls a type and a context.
package rpccall

import (
	"context"
	"net/rpc"
)

// None is the argument or the result of a method that has none.
type None bool

// Do calls a method. It returns when ctx ends, although the call then goes on.
func Do[Result, Argument any](ctx context.Context, client *rpc.Client, method string, argument Argument) (Result, error) {
	var result, none Result
	select {
	case done := <-client.Go(method, argument, &result, nil).Done:
		return result, done.Error
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
