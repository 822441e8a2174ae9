package kube

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// The pause between two tries starts short, and grows with the wait, so that a long one costs the cluster little.
const (
	pollInterval = 25 * time.Millisecond
	slowestPoll  = 250 * time.Millisecond
)

// Final marks an outcome after which Eventually does not try again.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

// IsFinal reports whether Final marked the error.
func IsFinal(err error) bool { return errors.As(err, new(finalError)) }

type finalError struct{ error }

// Eventually repeats try until it succeeds. If time runs out, it returns try's last error.
func Eventually(ctx context.Context, timeout time.Duration, try func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var last error
	backoff := wait.Backoff{Duration: pollInterval, Factor: 1.05, Cap: slowestPoll, Steps: math.MaxInt}
	err := backoff.DelayFunc().Until(limited, true, true, func(ctx context.Context) (bool, error) {
		err := try(ctx)
		if ctx.Err() == nil || last == nil {
			last = err
		}
		return err == nil || IsFinal(last), nil
	})
	final, isFinal := errors.AsType[finalError](last)
	switch {
	case isFinal:
		return final.error
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("after %s: %w", timeout, last)
}
