package recorder

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// hangUpTimeout is how long a connection gets to show that its process has ended.
	hangUpTimeout = 2 * time.Second
	// reconnectTimeout is how long a process that has not ended gets to come back. client-go waits up to 1.6 s.
	reconnectTimeout = 3 * time.Second
)

// Disconnect is for an operator that has been stopped. It waits for the operator's connections to end, and closes
// any that do not. Then it waits for their owner to connect again, which Arrival.Disconnects shows.
func (r *Recorder) Disconnect(ctx context.Context) {
	hangUp, cancel := context.WithTimeout(ctx, hangUpTimeout)
	defer cancel()
	for _, each := range r.connections.newGeneration() {
		select {
		case <-each.ended:
		case <-hangUp.Done():
		}
	}
	if hangUp.Err() == nil {
		return
	}
	r.connections.closeAll()
	select {
	case <-time.After(reconnectTimeout):
	case <-ctx.Done():
	}
}

// connections holds those that the operator has open. The zero value is ready.
type connections struct {
	mu          sync.Mutex
	open        map[*connection]bool
	disconnects int
}

func (c *connections) add(accepted net.Conn) *connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	added := &connection{Conn: accepted, disconnects: c.disconnects, ended: make(chan struct{})}
	added.end = sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.open, added)
		close(added.ended)
	})
	if c.open == nil {
		c.open = map[*connection]bool{}
	}
	c.open[added] = true
	return added
}

// newGeneration counts a call of Disconnect, and returns the connections from before it.
func (c *connections) newGeneration() []*connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.disconnects++
	return slices.Collect(maps.Keys(c.open))
}

func (c *connections) closeAll() {
	c.mu.Lock()
	open := slices.Collect(maps.Keys(c.open))
	c.mu.Unlock()
	for _, each := range open {
		_ = each.Close() // It may have just been closed.
	}
}

type trackingListener struct {
	net.Listener
	connections *connections
}

func (l trackingListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return l.connections.add(accepted), nil
}

// connection has ended once all that its client sent has been read, even if a request on it is still held back.
type connection struct {
	net.Conn
	disconnects int
	ended       chan struct{}
	end         func()
}

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	// The server interrupts its own reads with a deadline.
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		c.end()
	}
	return n, err
}

func (c *connection) Close() error {
	c.end()
	return c.Conn.Close()
}

type connectionKey struct{}

func withConnection(ctx context.Context, accepted net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, accepted.(*tls.Conn).NetConn())
}

func disconnectsBefore(request *http.Request) int {
	return request.Context().Value(connectionKey{}).(*connection).disconnects
}
