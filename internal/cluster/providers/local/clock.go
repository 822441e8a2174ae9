package local

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/base/vdso"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
)

// Clock implements cluster.Clock. The API server gets only the time of day, so that its timestamps
// agree with the operator's, and none of its timeouts runs out. The controller manager's timers move too.
type Clock struct {
	mu    sync.Mutex
	admin *rest.Config
	// controllers is 0 until that program has started.
	apiServer, controllers           process.ID
	apiServerClock, controllersClock *vdso.Clock
	wall, monotonic                  time.Duration
}

const (
	// discoveryPeriod is how often the garbage collector looks for new kinds.
	discoveryPeriod = 30 * time.Second
	// hooksSleep is how long two of the API server's hooks wait before they begin.
	hooksSleep = time.Second
)

// Test moves the time of day, sees that in an answer, and puts it back.
func (c *Clock) Test(ctx context.Context) error {
	client, err := rest.HTTPClientFor(c.admin)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.admin.Host+"/livez/ping", nil)
	if err != nil {
		return err
	}
	defer c.Rewind()
	if err := c.move(time.Minute, 0); err != nil {
		return err
	}
	answer, err := client.Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if date, _ := http.ParseTime(answer.Header.Get("Date")); !date.After(time.Now()) {
		return errors.New("the API server's clock did not move")
	}
	return nil
}

// Rewind takes the time of day back to the machine's.
func (c *Clock) Rewind() {
	if ahead := c.ahead(); ahead > 0 {
		_ = c.move(-ahead, 0) // What could be moved can be moved back.
	}
}

// Advance implements cluster.Clock.
func (c *Clock) Advance(jump cluster.Jump) error {
	if c.ahead() == 0 && jump.TimeOfDay > 0 {
		// A run's first jump follows its CRDs, which the controllers would otherwise find only that much later.
		jump.Timers += discoveryPeriod
	}
	return c.move(jump.TimeOfDay, jump.Timers)
}

// skipHooksSleep spares the start a second, where the system allows it.
func (c *Clock) skipHooksSleep() {
	if c.move(0, 0) == nil {
		timer, _ := c.apiServerClock.NextTimer()
		timer.Wake()
	}
}

func (c *Clock) move(wall, monotonic time.Duration) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.apiServerClock == nil {
		c.apiServerClock, err = vdso.Attach(c.apiServer)
	}
	if err == nil && c.controllersClock == nil && c.controllers != 0 {
		c.controllersClock, err = vdso.Attach(c.controllers)
	}
	if err != nil {
		return fmt.Errorf("the system does not let it be moved: %w", err)
	}
	c.wall, c.monotonic = c.wall+wall, c.monotonic+monotonic
	err = c.apiServerClock.Set(c.wall, hooksSleep)
	if c.controllersClock == nil {
		return err
	}
	if monotonic > 0 {
		timer, _ := c.controllersClock.NextTimer()
		defer timer.Wake()
	}
	return errors.Join(err, c.controllersClock.Set(c.wall, c.monotonic))
}

// Processes implements cluster.Clock. This one holds etcd and the node.
func (c *Clock) Processes() []process.ID {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := []process.ID{process.ID(os.Getpid()), c.apiServer}
	if c.controllers != 0 {
		all = append(all, c.controllers)
	}
	return all
}

func (c *Clock) addControllers(id process.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.controllers = id
}

func (c *Clock) ahead() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wall
}

func (c *Clock) now() time.Time { return time.Now().Add(c.ahead()) }
