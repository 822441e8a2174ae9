package launcher

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"syscall"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/profile"
)

var loopback = netip.MustParseAddr("127.0.0.1")

func address(port int32) string { return netip.AddrPortFrom(loopback, uint16(port)).String() }

// portOwners maps each port of a run's webhooks to the operator that listens on it.
type portOwners map[int32]string

// reservePorts keeps other runs off the command's ports until Close, also while no process of it listens.
func (c *Command) reservePorts(ctx context.Context) error {
	for _, port := range c.webhook.ports {
		if other, taken := c.portOwners[port]; taken {
			return c.operator.Position.Errorf("%s serves its webhooks on port %d too; have one of them listen on %s", other, port, profile.WebhookPortVariable)
		}
		c.portOwners[port] = c.operator.Name
		lock, err := lockPort(ctx, port, c.host.Progress)
		if err != nil {
			return err
		}
		c.portLocks = append(c.portLocks, lock)
	}
	return nil
}

// lockPort waits its turn. The lock is the UDP port of that number, which has the TCP port's scope and outlives no process.
func lockPort(ctx context.Context, port int32, progress func(line string)) (io.Closer, error) {
	for first := true; ; first = false {
		lock, err := net.ListenPacket("udp", address(port))
		if !errors.Is(err, syscall.EADDRINUSE) {
			return lock, err
		}
		if first {
			progress(fmt.Sprintf("waiting  for the run that has port %d; with %s runs go side by side", port, profile.WebhookPortVariable))
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(lookInterval):
		}
	}
}

// requireFreePorts keeps the API server from calling some other program.
func (c *Command) requireFreePorts() error {
	for _, port := range c.webhook.ports {
		listener, err := net.Listen("tcp", address(port))
		if err != nil {
			return c.operator.Position.Errorf("%s cannot have the port of its webhooks (%v); free that, or have it listen on %s",
				c.operator.Name, err, profile.WebhookPortVariable)
		}
		_ = listener.Close()
	}
	return nil
}

// Close lets other runs have its ports. It comes after the last Stop.
func (c *Command) Close() {
	for _, lock := range c.portLocks {
		_ = lock.Close()
	}
}
