// Package binaries finds the Kubernetes control plane on this machine, or installs it once.
package binaries

import (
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
}

// Find looks in KUBEBUILDER_ASSETS, then in the cache, and else installs into the cache.
// What KUBEBUILDER_ASSETS pins is taken as it is, with no download and nothing added from the cache.
func (f Finder) Find(ctx context.Context) (Set, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		set, err := inspect(ctx, dir)
		if err != nil {
			return Set{}, fmt.Errorf("KUBEBUILDER_ASSETS is %s: %w", dir, err)
		}
		if f.Version == "" || satisfies(set.Version, f.Version) {
			return withOwnControllerManager(set), nil
		}
		f.Progress(fmt.Sprintf("KUBEBUILDER_ASSETS holds Kubernetes %s and %s is wanted, so it is not used", set.Version, f.Version))
	}
	if f.Version == "" {
		f.Version = DefaultVersion
	}
	dir, err := cache.Dir("kubernetes")
	if err != nil {
		return Set{}, err
	}
	set, damaged := newestIn(ctx, dir, f.Version)
	if ctx.Err() != nil {
		return Set{}, context.Cause(ctx)
	}
	for _, each := range damaged {
		f.Progress(each.String())
	}
	if set.APIServer == "" {
		if set, err = f.install(ctx, dir); err != nil {
			return Set{}, withAdvice(err, damaged)
		}
	}
	return f.complete(ctx, set)
}

func withOwnControllerManager(set Set) Set {
	path := filepath.Join(filepath.Dir(set.APIServer), controllerManager)
	if isProgram(path) {
		set.ControllerManager = path
	} else {
		set.Incomplete = "KUBEBUILDER_ASSETS has none; put one there, or unset it to have a whole set installed"
	}
	return set
}

func withAdvice(failure error, damaged []damage) error {
	if len(damaged) == 0 {
		return failure
	}
	return fmt.Errorf("%s; remove that folder, and run again where the download works\n%w", damaged[0], failure)
}

func satisfies(have, want string) bool { return have == want || strings.HasPrefix(have, want+".") }

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

// inspect asks the API server in dir for its version.
func inspect(ctx context.Context, dir string) (Set, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Set{}, err
	}
	path := filepath.Join(dir, apiServer)
	if !isProgram(path) {
		return Set{}, errors.New("there is no " + apiServer + " in it")
	}
	output, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return Set{}, fmt.Errorf("%s --version: %w", apiServer, err)
	}
	found, err := version.ParseGeneric(strings.TrimPrefix(strings.TrimSpace(string(output)), "Kubernetes "))
	if err != nil {
		return Set{}, fmt.Errorf("%s --version: %w", apiServer, err)
	}
	return Set{Version: found.String(), APIServer: path}, nil
}
