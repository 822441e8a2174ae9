package process

import (
	"os"
	"slices"
	"syscall"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// AdoptOrphans makes this process the parent of any descendant that leaves its
// group and loses its own parent. The function that it returns kills them all.
func AdoptOrphans() (killAll func()) {
	keepDescendants()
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
	return slices.DeleteFunc(childrenByParent()[os.Getpid()], func(pid int) bool {
		_, spared := detached.Load(pid)
		return spared
	})
}

// executable works even if the file has been replaced. It also keeps this program's name, and so a `killall -9`, off a supervisor.
func executable() (string, error) { return "/proc/self/exe", nil }
