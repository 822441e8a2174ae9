package binaries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

const (
	// scratchPrefix starts the name of the folder in the cache that a source works in.
	scratchPrefix    = ".install-"
	installTimeout   = 30 * time.Minute
	progressInterval = 5 * time.Second
)

// install tries the sources in turn, until isThere finds the program in the cache.
func (f Finder) install(ctx context.Context, program string, sources []source, isThere func() bool) error {
	if err := os.MkdirAll(f.cache, 0o755); err != nil {
		return fmt.Errorf("making the cache: %w; set HANDSOFF_CACHE to another folder", err)
	}
	folder, err := os.Open(f.cache)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := f.lock(ctx, folder); err != nil || isThere() {
		return err
	}
	var failures []error
	for _, each := range sources {
		f.Progress(fmt.Sprintf("installing Kubernetes %s with %s, once, into %s", f.Version, each.name, f.cache))
		err := f.installFrom(ctx, each, program)
		if ctx.Err() != nil || isThere() {
			return context.Cause(ctx)
		}
		failures = append(failures, fmt.Errorf("%s: %w", each.name, cmp.Or(err, errors.New("it gave another version"))))
	}
	return errors.Join(failures...)
}

// lock keeps runs that start together from each downloading the same set. It then removes what killed installs have left.
func (f Finder) lock(ctx context.Context, folder *os.File) error {
	announce := sync.OnceFunc(func() { f.Progress("waiting for another run to install Kubernetes") })
	return kube.Eventually(ctx, installTimeout, func(context.Context) error {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			announce()
			return fmt.Errorf("another run is still installing into %s", f.cache)
		}
		// Where the file system has no locks, installing twice is only slower.
		if err == nil {
			left, _ := fs.Glob(os.DirFS(f.cache), scratchPrefix+"*") // What stays only takes up space.
			for _, name := range left {
				_ = os.RemoveAll(filepath.Join(f.cache, name))
			}
		}
		return nil
	})
}

// installFrom moves each program into the cache in one step, so that no run finds half of one.
func (f Finder) installFrom(ctx context.Context, from source, program string) error {
	scratch, err := os.MkdirTemp(f.cache, scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go f.showProgress(ctx)
	dir, err := from.fetch(ctx, scratch)
	if err != nil {
		return err
	}
	release, err := versionOf(ctx, filepath.Join(dir, program))
	if err != nil {
		return err
	}
	if program == controllerManager {
		// That of a newer patch release may stand in.
		release = f.Version
	}
	if err := os.MkdirAll(filepath.Join(f.cache, release), 0o755); err != nil {
		return err
	}
	// micromamba brings both.
	for _, name := range []string{controllerManager, apiServer} {
		err := os.Rename(filepath.Join(dir, name), filepath.Join(f.cache, release, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; remove that folder and run again", err)
		}
	}
	return nil
}

func (f Finder) showProgress(ctx context.Context) {
	started := time.Now()
	for kube.Sleep(ctx, progressInterval) {
		f.Progress(fmt.Sprintf("still installing, %s so far", time.Since(started).Round(time.Second)))
	}
}
