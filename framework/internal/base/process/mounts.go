package process

import (
	"errors"
	"os"
	"path/filepath"
)

// Mount shows a folder at another path, to one tree alone. That path need not exist.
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
