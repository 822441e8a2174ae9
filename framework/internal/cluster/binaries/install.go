package binaries

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/tools/setup-envtest/remote"
	"sigs.k8s.io/controller-runtime/tools/setup-envtest/store"
	"sigs.k8s.io/controller-runtime/tools/setup-envtest/versions"

	"github.com/handsoff-e2e/handsoff/framework/internal/kube"
	"github.com/handsoff-e2e/handsoff/framework/internal/process"
)

// An installer fetches the binaries into scratch, and returns the folder that holds them.
type installer struct {
	name  string
	fetch func(ctx context.Context, scratch string) (string, error)
}

func (f Finder) install(ctx context.Context, cache string) (Set, error) {
	installers := []installer{{"envtest's download", f.envtest}}
	if isProgram("micromamba") {
		installers = slices.Insert(installers, 0, installer{"micromamba", f.micromamba})
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return Set{}, fmt.Errorf("making the cache: %w", err)
	}
	unlock, err := f.lock(ctx, cache)
	if err != nil {
		return Set{}, err
	}
	defer unlock()
	if set, ok := newestIn(cache, f.Version); ok {
		return set, nil
	}

	var failures []error
	for _, each := range installers {
		set, err := f.installWith(ctx, each, cache)
		if err == nil || ctx.Err() != nil {
			return set, errors.Join(err, context.Cause(ctx))
		}
		failures = append(failures, fmt.Errorf("%s: %w", each.name, err))
	}
	return Set{}, fmt.Errorf("cannot install Kubernetes %s; choose another version, or set KUBEBUILDER_ASSETS to a folder with %s\n%w",
		f.Version, apiServer, errors.Join(failures...))
}

const installTimeout = 30 * time.Minute

// lock keeps runs that start together from each downloading the same set.
func (f Finder) lock(ctx context.Context, cache string) (unlock func(), err error) {
	folder, err := os.Open(cache)
	if err != nil {
		return nil, err
	}
	announce := sync.OnceFunc(func() { f.Progress("waiting for another run to install Kubernetes") })
	err = kube.Eventually(ctx, installTimeout, func(context.Context) error {
		// Where the file system has no locks, installing twice is only slower.
		if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
			announce()
			return fmt.Errorf("another run is still installing into %s", cache)
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return func() { _ = folder.Close() }, nil
}

// installWith moves the binaries into the cache in one step, so that no run finds half a set.
func (f Finder) installWith(ctx context.Context, installer installer, cache string) (Set, error) {
	scratch, err := os.MkdirTemp(cache, ".install-")
	if err != nil {
		return Set{}, err
	}
	defer os.RemoveAll(scratch)

	f.Progress(fmt.Sprintf("installing Kubernetes %s with %s, once, into %s", f.Version, installer.name, cache))
	defer f.showProgress()()
	dir, err := installer.fetch(ctx, scratch)
	if err != nil {
		return Set{}, err
	}
	staged := filepath.Join(scratch, "staged")
	if err := os.Mkdir(staged, 0o755); err != nil {
		return Set{}, err
	}
	for _, name := range []string{apiServer, controllerManager} {
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(staged, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return Set{}, err
		}
	}
	set, err := inspect(ctx, staged)
	if err != nil {
		return Set{}, err
	}
	// Another run may have installed the same version meanwhile.
	final := filepath.Join(cache, set.Version)
	if err := os.Rename(staged, final); err != nil && !isProgram(filepath.Join(final, apiServer)) {
		return Set{}, fmt.Errorf("%w; remove that folder and run again", err)
	}
	return setIn(final, set.Version), nil
}

const progressInterval = 5 * time.Second

func (f Finder) showProgress() (stop func()) {
	started, ticker, done := time.Now(), time.NewTicker(progressInterval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				f.Progress(fmt.Sprintf("still installing, %s so far", time.Since(started).Round(time.Second)))
			case <-done:
				return
			}
		}
	}()
	return func() { ticker.Stop(); close(done) }
}

func (f Finder) micromamba(ctx context.Context, scratch string) (string, error) {
	prefix := filepath.Join(scratch, "environment")
	cmd := exec.Command("micromamba", "create", "--yes", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", "kubernetes-server="+f.Version)
	var output bytes.Buffer
	cmd.Stdout = io.MultiWriter(f.Log, &output)
	cmd.Stderr = cmd.Stdout
	if err := process.Run(ctx, cmd); err != nil {
		lines := strings.Split(strings.TrimSpace(output.String()), "\n")
		return "", fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-3):], " ")), " "))
	}
	return filepath.Join(prefix, "bin"), nil
}

func (f Finder) envtest(ctx context.Context, scratch string) (string, error) {
	client := remote.HTTPClient{Log: logr.Discard(), IndexURL: os.Getenv("HANDSOFF_ENVTEST_INDEX")}
	releases, err := client.ListVersions(ctx)
	if err != nil {
		return "", err
	}
	here := versions.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}
	for _, release := range releases {
		i := slices.IndexFunc(release.Platforms, func(item versions.PlatformItem) bool { return item.Platform == here })
		if i < 0 || !satisfies(release.Version.String(), f.Version) {
			continue
		}
		var archive bytes.Buffer
		if err := client.GetVersion(ctx, release.Version, release.Platforms[i], &archive); err != nil {
			return "", err
		}
		unpacked, item := store.NewAt(scratch), store.Item{Version: release.Version, Platform: here}
		if err := unpacked.Add(logr.NewContext(ctx, client.Log), item, &archive); err != nil {
			return "", err
		}
		return unpacked.Path(item)
	}
	return "", fmt.Errorf("it has no release %s for %s", f.Version, here)
}
