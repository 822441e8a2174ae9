package recorder

import (
	"context"
	"time"
)

// Clock is an operator's, which may be moved while that is asleep.
type Clock interface {
	// Hold keeps it from being moved while a request waits for the API server. release may be called twice.
	Hold() (release func())
	// Sleep returns once the time has passed on it, or ctx has ended.
	Sleep(ctx context.Context, length time.Duration)
}

type machineClock struct{}

func (machineClock) Hold() func() { return func() {} }

func (machineClock) Sleep(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
