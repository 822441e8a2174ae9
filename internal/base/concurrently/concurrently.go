// Package concurrently acts on several items at once.
package concurrently

import "golang.org/x/sync/errgroup"

// Each returns the first error once all the calls have returned.
func Each[T any](items []T, act func(T) error) error {
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return act(item) })
	}
	return group.Wait()
}
