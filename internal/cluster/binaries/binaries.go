// Package binaries finds the Kubernetes control plane on this machine, or installs it once.
package binaries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/handsoff-e2e/handsoff/internal/base/cache"
)

// DefaultVersion is every provider's where the user names none, and the one that the tests run on.
const DefaultVersion = "1.34"

const (
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
)

// Set is one version of the control plane.
type Set struct {
	// Version is such as "1.34.1".
	Version   string
	APIServer string
	// ControllerManager may be empty. Incomplete then says why, and how to get one.
	ControllerManager, Incomplete string
	// Cached says that the set is in handsoff's cache, and not the user's own.
	Cached bool
}

// Finder says which binaries are wanted.
type Finder struct {
	// Version is such as "1.34" or "1.34.1", or empty for any.
	Version  string
	Progress func(line string)
	// Log takes an installer's output.
	Log io.Writer

	cache string
}

// Find looks in KUBEBUILDER_ASSETS, then in the cache, and else installs into the cache.
// What KUBEBUILDER_ASSETS pins is taken as it is, with no download and nothing added from the cache.
func (f Finder) Find(ctx context.Context) (set Set, err error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if set, err = pinned(ctx, dir); err != nil {
			return Set{}, fmt.Errorf("KUBEBUILDER_ASSETS is %s: %w", dir, err)
		}
		if f.Version == "" || satisfies(set.Version, f.Version) {
			return set, nil
		}
		f.Progress(fmt.Sprintf("KUBEBUILDER_ASSETS holds Kubernetes %s and %s is wanted, so it is not used", set.Version, f.Version))
	}
	if f.cache, err = cache.Dir("kubernetes"); err != nil {
		return Set{}, err
	}
	f.Version = cmp.Or(f.Version, DefaultVersion)
	release, err := f.ensureAPIServer(ctx)
	if err != nil {
		return Set{}, cmp.Or(context.Cause(ctx), err)
	}
	set = Set{Version: release, APIServer: filepath.Join(f.cache, release, apiServer), Cached: true}

	f.Version = release
	if set.ControllerManager, err = f.ensureControllerManager(ctx); err != nil {
		set.Incomplete = err.Error()
	}
	return set, context.Cause(ctx)
}

func pinned(ctx context.Context, dir string) (set Set, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return set, err
	}
	if set.APIServer = filepath.Join(dir, apiServer); !isProgram(set.APIServer) {
		return set, errors.New("there is no " + apiServer + " in it")
	}
	if path := filepath.Join(dir, controllerManager); isProgram(path) {
		set.ControllerManager = path
	} else {
		set.Incomplete = "KUBEBUILDER_ASSETS has none; put one there, or unset it to have a whole set installed"
	}
	set.Version, err = versionOf(ctx, set.APIServer)
	return set, err
}

func satisfies(have, want string) bool { return have == want || strings.HasPrefix(have, want+".") }

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

func versionOf(ctx context.Context, program string) (string, error) {
	output, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return "", fmt.Errorf("%s does not run: %w", filepath.Base(program), err)
	}
	found, err := version.ParseGeneric(strings.TrimPrefix(strings.TrimSpace(string(output)), "Kubernetes "))
	if err != nil {
		return "", fmt.Errorf("%s --version: %w", filepath.Base(program), err)
	}
	return found.String(), nil
}
