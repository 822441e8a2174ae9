package process

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB in sys/proc.h.
const zombie = 5

// seen maps the pid of each descendant to its start, which tells it from a later process with that pid.
var seen sync.Map

// keepDescendants notes them while they still have their parents, since macOS has no subreaper.
// One that leaves both its group and its parent between two looks is out of reach.
func keepDescendants() {
	go func() {
		for range time.Tick(5 * lookInterval) {
			descendants(os.Getpid())
		}
	}()
}

// descendants lists those that are in the group or were seen before, and all below them and below this process.
func descendants(group int) (pids []int) {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // The next look tries again.
	found := map[int]bool{os.Getpid(): true}
	for grew := true; grew; {
		grew = false
		for _, each := range table {
			pid := int(each.Proc.P_pid)
			start, known := seen.Load(pid)
			belongs := found[int(each.Eproc.Ppid)] || int(each.Eproc.Pgid) == group || known && start == each.Proc.P_starttime
			if belongs && !found[pid] && each.Proc.P_stat != zombie {
				found[pid], grew = true, true
				seen.Store(pid, each.Proc.P_starttime)
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
