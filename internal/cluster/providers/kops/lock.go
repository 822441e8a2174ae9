package kops

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// lock is a file that a run holds for as long as it lives. One that nobody holds proves
// that the run is over, long before its claim expires. A nil lock does nothing.
type lock struct {
	file *os.File
}

func lockPath(cluster string) (string, error) {
	root := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(root) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(root, "handsoff", "kops", cluster+".lock"), nil
}

// newLock returns nil where there is no home to write to. The claim's expiry then stands alone.
func newLock(cluster string) *lock {
	path, err := lockPath(cluster)
	if err != nil || os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
		return nil
	}
	held, err := takeLock(cluster)
	if err != nil {
		_ = os.Remove(path) // A file that is not held would say that this run is over.
	}
	return held
}

// takeLock fails for a cluster that was made on another machine, and with EWOULDBLOCK for one whose run goes on.
func takeLock(cluster string) (*lock, error) {
	path, err := lockPath(cluster)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &lock{file}, nil
}

// release leaves the file for the next run if the cluster is still there.
func (l *lock) release(deleted bool) {
	if l == nil {
		return
	}
	if deleted {
		_ = os.Remove(l.file.Name()) // A file with no cluster is never looked at.
	}
	l.file.Close()
}
