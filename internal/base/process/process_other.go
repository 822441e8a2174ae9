//go:build !linux

package process

import (
	"os"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// AdoptOrphans needs Linux. Elsewhere a descendant that leaves its group is out of reach.
func AdoptOrphans() (killAll func()) { return func() {} }

func executable() (string, error) { return os.Executable() }
