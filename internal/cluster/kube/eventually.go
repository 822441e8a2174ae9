package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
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
	for pause := pollInterval; ; pause = min(pause+pause/20, slowestPoll) {
		err := try(limited)
		if err == nil {
			return nil
		}
		// A try that was cut short says less than the one before it.
		if limited.Err() == nil || last == nil {
			last = err
		}
		if final, isFinal := errors.AsType[finalError](last); isFinal {
			return final.error
		}
		if !Sleep(limited, pause) {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("after %s: %w", timeout, last))
		}
	}
}

// Sleep reports whether ctx has outlasted the pause.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
