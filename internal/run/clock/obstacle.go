package clock

import (
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/prometheus/procfs"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// Obstacle says what last kept the clock from being moved, of all that lies with an operator. It is empty if nothing did at the last try.
func (c *Clock) Obstacle() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.obstacle
}

// isClear reports whether operators run, and wait for nobody whose time is the machine's. A jump would time that one out.
func (c *Clock) isClear() bool {
	c.obstacle = ""
	for _, t := range c.trees {
		t.adopt(c.Ahead())
	}
	for _, t := range c.trees {
		if why := c.obstacleIn(t); why != "" {
			c.obstacle = why
		}
	}
	return c.obstacle == "" && len(c.trees) > 0
}

func (c *Clock) obstacleIn(t *tree) string {
	why := t.operator + " has ended"
	for _, id := range t.members {
		isChild := t.isMoved(t.parents[id]) && id.State() != 'Z'
		if !t.isMoved(id) && isChild {
			return fmt.Sprintf("%s has the child process %s", t.operator, id.Name())
		}
		for _, inode := range id.Sockets() {
			switch each := c.socket(inode); {
			case !t.isMoved(id) && each.toHarness:
				return t.programs[id].why
			case t.isMoved(id) && each.outsider != "":
				return fmt.Sprintf("%s has a connection to %s", t.operator, each.outsider)
			}
		}
		why = t.programs[id].why
	}
	// A launch script may stay beside the program that it has started.
	if slices.ContainsFunc(t.members, t.isMoved) {
		return ""
	}
	return why
}

// sockets holds where each leads, by inode.
type sockets map[uint64]socket

type socket struct {
	toHarness bool
	// outsider names a peer that is neither the harness nor a program with a moved clock.
	outsider string
}

// socket reads the kernel's tables only for one that is new, as that takes milliseconds.
func (c *Clock) socket(inode uint64) socket {
	if _, isKnown := c.sockets[inode]; !isKnown {
		c.sockets = c.readSockets()
	}
	if _, isTCP := c.sockets[inode]; !isTCP {
		c.sockets[inode] = socket{outsider: "a server, over UDP or a Unix socket"}
	}
	return c.sockets[inode]
}

func (c *Clock) readSockets() sockets {
	const listening = 10
	fs, _ := procfs.NewDefaultFS()
	table, _ := fs.NetTCP()   //nolint:staticcheck // Netlink is quicker for many sockets, but needs a kernel module.
	table6, _ := fs.NetTCP6() //nolint:staticcheck // The same. IPv6 may be switched off.
	table = append(table, table6...)

	var moved []process.ID
	for _, t := range c.trees {
		moved = append(moved, slices.DeleteFunc(slices.Clone(t.members), func(id process.ID) bool { return !t.isMoved(id) })...)
	}
	portsOf := func(ids ...process.ID) map[uint64]bool {
		ports := map[uint64]bool{}
		for _, id := range ids {
			own := id.Sockets()
			for _, line := range table {
				ports[line.LocalPort] = ports[line.LocalPort] || line.St == listening && slices.Contains(own, line.Inode)
			}
		}
		return ports
	}
	ofHarness, ofMoved, found := portsOf(self), portsOf(moved...), sockets{}
	for _, line := range table {
		isLocal := line.RemAddr.IsLoopback()
		each := socket{toHarness: isLocal && ofHarness[line.RemPort]}
		if !each.toHarness && !ofMoved[line.LocalPort] && (!isLocal || !ofMoved[line.RemPort]) {
			each.outsider = net.JoinHostPort(line.RemAddr.String(), strconv.FormatUint(line.RemPort, 10))
		}
		found[line.Inode] = each
	}
	return found
}
