package process

import (
	"os"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// keepDescendants makes this process the parent of any descendant that loses its own.
func keepDescendants() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Every kernel that Go runs on has it.
}

// descendants lists all processes below this one, parents first. It has no need of the program's group.
func descendants(int) []int {
	children := childrenByParent()
	pids := []int{os.Getpid()}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
		delete(children, pids[i])
	}
	return pids[1:]
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	all, _ := procfs.AllProcs() // The next look tries again.
	for _, each := range all {
		// A process may end at any time.
		if stat, err := each.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], each.PID)
		}
	}
	return children
}
