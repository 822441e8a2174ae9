package binaries

import (
	"bytes"
	"context"
	"crypto/rand"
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

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// An installer fetches the binaries into scratch, and returns the folder that holds them.
type installer struct {
	name  string
	fetch func(ctx context.Context, scratch string) (string, error)
}

// afterMicromamba puts micromamba first, where there is one.
func (f Finder) afterMicromamba(other installer) []installer {
	if isProgram("micromamba") {
		return []installer{{"micromamba", f.micromamba}, other}
	}
	return []installer{other}
}

// install adds a set to the cache, in place of any damaged one.
func (f Finder) install(ctx context.Context, cache string) (Set, error) {
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return Set{}, fmt.Errorf("making the cache: %w; set HANDSOFF_CACHE to another folder", err)
	}
	unlock, err := f.lock(ctx, cache)
	if err != nil {
		return Set{}, err
	}
	defer unlock()
	set, damaged := newestIn(ctx, cache, f.Version)
	if set.APIServer != "" {
		return set, nil
	}

	installers := f.afterMicromamba(installer{"envtest's download", f.envtest})
	err = f.installWithAny(ctx, installers, "Kubernetes "+f.Version, cache, func(dir string) (err error) {
		set, err = moveSet(ctx, dir, cache, damaged)
		return err
	})
	if err != nil && ctx.Err() == nil {
		return Set{}, fmt.Errorf("cannot install Kubernetes %s; choose another version, or set KUBEBUILDER_ASSETS to a folder with %s\n%w",
			f.Version, apiServer, err)
	}
	return set, err
}

// scratchPrefix starts the name of the folder in the cache that an installer works in.
const scratchPrefix = ".install-"

const installTimeout = 30 * time.Minute

// lock keeps runs that start together from each downloading the same set.
func (f Finder) lock(ctx context.Context, cache string) (unlock func(), err error) {
	folder, err := os.Open(cache)
	if err != nil {
		return nil, err
	}
	announce := sync.OnceFunc(func() { f.Progress("waiting for another run to install Kubernetes") })
	err = kube.Eventually(ctx, installTimeout, func(context.Context) error {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			announce()
			return fmt.Errorf("another run is still installing into %s", cache)
		}
		// Where the file system has no locks, installing twice is only slower.
		if err == nil {
			removeScratch(cache)
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return func() { _ = folder.Close() }, nil
}

// removeScratch removes what killed installs have left. It needs the lock.
func removeScratch(cache string) {
	entries, _ := os.ReadDir(cache) // What stays only takes up space.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), scratchPrefix) {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}

// installWithAny tries the installers in turn, until keep accepts the folder that one has fetched.
func (f Finder) installWithAny(ctx context.Context, installers []installer, what, cache string, keep func(dir string) error) error {
	var failures []error
	for _, each := range installers {
		f.Progress(fmt.Sprintf("installing %s with %s, once, into %s", what, each.name, cache))
		err := f.installWith(ctx, each, cache, keep)
		if err == nil || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		failures = append(failures, fmt.Errorf("%s: %w", each.name, err))
	}
	return errors.Join(failures...)
}

func (f Finder) installWith(ctx context.Context, installer installer, cache string, keep func(dir string) error) error {
	scratch, err := os.MkdirTemp(cache, scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	defer f.showProgress()()
	dir, err := installer.fetch(ctx, scratch)
	if err != nil {
		return err
	}
	return keep(dir)
}

// moveSet moves the binaries from dir into the cache in one step, so that no run finds half a set.
func moveSet(ctx context.Context, dir, cache string, damaged []damage) (Set, error) {
	staged := filepath.Join(cache, scratchPrefix+rand.Text())
	if err := os.Mkdir(staged, 0o755); err != nil {
		return Set{}, err
	}
	defer os.RemoveAll(staged)
	for _, name := range []string{apiServer, controllerManager} {
		program := filepath.Join(staged, name)
		err := os.Rename(filepath.Join(dir, name), program)
		if err == nil {
			err = verify(ctx, program)
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return Set{}, err
		}
	}
	set, err := inspect(ctx, staged)
	if err != nil {
		return Set{}, err
	}
	for _, each := range damaged {
		_ = os.RemoveAll(each.dir) // If it is still in the way, the error below says so.
	}
	// Another run may have installed the same version meanwhile.
	final := filepath.Join(cache, set.Version)
	set.APIServer, set.Cached = filepath.Join(final, apiServer), true
	if err := os.Rename(staged, final); err != nil && verify(ctx, set.APIServer) != nil {
		return Set{}, fmt.Errorf("%w; remove that folder and run again", err)
	}
	return set, nil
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
		// Damage to a hard link would reach micromamba's own copy, which is what mends the cache.
		"--always-copy",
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
	var others []string
	for _, release := range releases {
		i := slices.IndexFunc(release.Platforms, func(item versions.PlatformItem) bool { return item.Platform == here })
		if i < 0 {
			continue
		}
		if !satisfies(release.Version.String(), f.Version) {
			others = append(others, release.Version.String())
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
	return "", fmt.Errorf("it has no release %s for %s, only [%s]", f.Version, here, strings.Join(others, ", "))
}
