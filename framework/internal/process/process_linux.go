package process

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// AdoptOrphans makes this process the parent of any descendant that leaves its
// group and loses its own parent. The function that it returns kills them all.
func AdoptOrphans() (killAll func()) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Without it, groups are still killed.
	return func() {
		for orphans := children(); len(orphans) > 0; orphans = children() {
			for _, pid := range orphans {
				if syscall.Kill(pid, syscall.SIGKILL) != nil {
					return
				}
				_, _ = syscall.Wait4(pid, nil, 0, nil)
			}
		}
	}
}

func children() []int {
	var pids []int
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path) // A process may end at any time.
		// The state and the parent follow the name, which may hold anything.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > 1 && fields[1] == strconv.Itoa(os.Getpid()) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			if _, spared := detached.Load(pid); !spared {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
