package clock

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/base/vdso"
)

// tree is the processes of one command.
type tree struct {
	operator string
	caller   *Caller
	root     process.ID
	// members lists parents first.
	members  []process.ID
	parents  map[process.ID]process.ID
	programs map[process.ID]*program
	// sleptAt is how much they had worked when they were last seen asleep.
	sleptAt time.Duration
	// worked is that measure at the last look, and workedAt when it was last seen to grow.
	worked   time.Duration
	workedAt time.Time
}

// program is what a process runs. Its clock is nil unless that is Go's and can be moved, and then why says so.
type program struct {
	path      string
	clock     *vdso.Clock
	why       string
	monotonic time.Duration
	timer     vdso.Timer
}

// Follow has the clock serve a command's processes, until they have ended.
func (c *Clock) Follow(operator string, command *process.Tree) {
	t := &tree{operator: operator, caller: c.For(operator), root: command.Supervisor(), programs: map[process.ID]*program{}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trees, t.sleptAt = append(c.trees, t), t.work()
	go func() {
		// A later process must have the cluster's time of day before it notes when it started.
		for began := time.Now(); c.Ahead() > 0 && !c.hasAdopted(t) && time.Since(began) < time.Minute; {
			time.Sleep(time.Millisecond + time.Since(began)/16)
		}
		<-command.Done()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.trees, t.members = slices.DeleteFunc(c.trees, func(other *tree) bool { return other == t }), nil
		t.forgetEnded()
	}()
}

func (c *Clock) hasAdopted(t *tree) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	t.adopt(c.Ahead())
	return slices.ContainsFunc(t.members, t.isMoved)
}

func (t *tree) list() []process.ID {
	all := []process.ID{t.root}
	t.parents = map[process.ID]process.ID{}
	for i := 0; i < len(all); i++ {
		for _, child := range all[i].Children() {
			all, t.parents[child] = append(all, child), all[i]
		}
	}
	t.members = all[1:]
	return t.members
}

func (t *tree) forgetEnded() {
	maps.DeleteFunc(t.programs, func(id process.ID, known *program) bool {
		hasEnded := !slices.Contains(t.members, id) || id.Program() != known.path || known.path == ""
		if hasEnded && known.clock != nil {
			known.clock.Close()
		}
		return hasEnded
	})
}

// adopt gives each new Go program the time of day. Other runtimes hand the kernel deadlines, which a moved clock makes too late.
func (t *tree) adopt(ahead time.Duration) {
	t.list()
	t.forgetEnded()
	for _, id := range t.members {
		if t.programs[id] != nil {
			continue
		}
		found := &program{path: id.Program(), why: id.Name() + " is not a Go program"}
		t.programs[id] = found
		// Between a fork and its exec, a child has its parent's memory.
		if t.parents[id].Program() == found.path && id.Running(1) > 0 {
			found.path = ""
		} else if !mayBeGo(id) {
			continue
		} else if attached, err := vdso.Attach(id); err != nil {
			// It may be amid its exec, so it is tried again.
			found.path, found.why = "", fmt.Sprintf("the system does not let that of %s be moved: %v", id.Name(), err)
		} else {
			found.clock = attached
			found.advance(ahead, 0)
		}
	}
}

// mayBeGo does not read the build information, which debug/buildinfo cannot find in a program that a packager has rewritten.
func mayBeGo(id process.ID) bool {
	file, err := elf.Open(id.Path("exe"))
	if err != nil {
		// Then its memory is closed to us too, which is the better reason to give.
		return errors.Is(err, fs.ErrPermission)
	}
	defer file.Close()
	return file.Section(".go.buildinfo") != nil
}

func (t *tree) isMoved(id process.ID) bool {
	return t.programs[id] != nil && t.programs[id].clock != nil
}

// programs lists those whose clocks are moved.
func (c *Clock) programs() (all []*program) {
	for _, t := range c.trees {
		for _, each := range t.programs {
			if each.clock != nil {
				all = append(all, each)
			}
		}
	}
	return all
}

func (p *program) advance(ahead, length time.Duration) {
	p.monotonic += length
	if p.clock.Set(ahead, p.monotonic) != nil {
		// It has run itself again, and is adopted anew.
		p.path = ""
	}
}

// readTimer returns the time to the next one. A program that has never used a timer or the network has none.
func (p *program) readTimer() time.Duration {
	var found bool
	if p.timer, found = p.clock.NextTimer(); !found {
		p.timer.Length = time.Hour
	}
	return p.timer.Length
}
