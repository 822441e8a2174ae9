package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// unshareMounts has a supervisor start in a mount namespace. Whoever lacks the right to that has it in a user namespace, as the same user.
func unshareMounts(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags = unix.CLONE_NEWNS
	if mayMount() {
		return
	}
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
}

func mayMount() bool {
	var held [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
	return err == nil && held[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// mountAll must run on the thread that starts the program, which is to inherit no capability.
func mountAll(mounts []Mount) error {
	// From here on no mount reaches the machine's own namespace.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("detaching the mounts: %w", err)
	}
	for _, mount := range mounts {
		if err := mount.apply(); err != nil {
			return fmt.Errorf("mounting %s: %w", mount.Target, err)
		}
	}
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

func (m Mount) apply() error {
	if parent := nearestExisting(m.Target); parent != m.Target {
		if err := shadow(parent); err != nil {
			return err
		}
		if err := os.MkdirAll(m.Target, 0o755); err != nil {
			return err
		}
	}
	return bind(m.Source, m.Target)
}

func bind(source, target string) error {
	return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

// shadow covers a folder with a tmpfs that has the same entries, so that more can be added without changing the real one.
func shadow(path string) error {
	if path == "/" {
		return errors.New("it needs a new folder in the root")
	}
	covered, err := os.Open(path)
	if err != nil {
		return err
	}
	defer covered.Close()
	entries, err := covered.ReadDir(0)
	if err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return err
	}
	for _, entry := range entries {
		source := fmt.Sprintf("/proc/self/fd/%d/%s", covered.Fd(), entry.Name())
		// Other processes may remove an entry at any time.
		if err := restore(entry, source, filepath.Join(path, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("keeping %s: %w", entry.Name(), err)
		}
	}
	return nil
}

func restore(entry fs.DirEntry, source, target string) (err error) {
	switch {
	case entry.Type() == fs.ModeSymlink:
		destination, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(destination, target)
	case entry.IsDir():
		err = os.Mkdir(target, 0o755)
	default:
		err = os.WriteFile(target, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return bind(source, target)
}
