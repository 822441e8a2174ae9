package process

import (
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
)

// Namespace is what one tree alone sees. The zero value is the machine's own. A Redirect needs Mounts.
type Namespace struct {
	Mounts   []Mount
	Redirect Redirect
}

// Redirect sends the connections for one IPv4 address and port to another.
type Redirect struct{ From, To netip.AddrPort }

// Try returns ErrNoMounts if Start would. It runs no program.
func (n Namespace) Try() error {
	if _, err := n.Start(&exec.Cmd{}); errors.Is(err, ErrNoMounts) {
		return err
	}
	return nil
}

// Mount shows a folder or a file at another path, which for a folder need not exist.
type Mount struct{ Source, Target string }

// ErrNoMounts says that the system does not let a tree have mounts of its own.
var ErrNoMounts = errors.New("no mount namespace could be made")

// Possible is false for a target that needs a new folder in the root, or that is a file.
func (m Mount) Possible() bool {
	nearest := nearestExisting(m.Target)
	info, err := os.Stat(nearest)
	return filepath.IsAbs(m.Target) && nearest != "/" && err == nil && info.IsDir()
}

// nearestExisting returns the path, or the longest beginning of it that exists.
func nearestExisting(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
	}
	return path
}
