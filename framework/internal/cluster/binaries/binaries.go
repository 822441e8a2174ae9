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

	"github.com/handsoff-e2e/handsoff/framework/internal/cache"
)

// DefaultVersion is installed where the user names none.
const DefaultVersion = "1.34"

const (
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
)

// Set is one version of the control plane.
type Set struct {
	// Version is such as "1.34.3".
	Version   string
	APIServer string
	// ControllerManager is empty in envtest's set.
	ControllerManager string
}

// Finder says which binaries are wanted.
type Finder struct {
	// Version is such as "1.34" or "1.34.3", or empty for any.
	Version  string
	Progress func(line string)
	// Log takes an installer's output.
	Log io.Writer
}

// Find looks in KUBEBUILDER_ASSETS, then in the cache, and else installs into the cache.
func (f Finder) Find(ctx context.Context) (Set, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		set, err := inspect(ctx, dir)
		if err != nil {
			return Set{}, fmt.Errorf("KUBEBUILDER_ASSETS is %s: %w", dir, err)
		}
		if f.Version == "" || satisfies(set.Version, f.Version) {
			return set, nil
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
	if set, ok := newestIn(dir, f.Version); ok {
		return set, nil
	}
	return f.install(ctx, dir)
}

func satisfies(have, want string) bool { return have == want || strings.HasPrefix(have, want+".") }

func newestIn(cache, want string) (Set, bool) {
	var newest *version.Version
	entries, _ := os.ReadDir(cache) // There is no cache at first.
	for _, entry := range entries {
		found, err := version.ParseSemantic(entry.Name())
		if err == nil && satisfies(entry.Name(), want) && isProgram(filepath.Join(cache, entry.Name(), apiServer)) &&
			(newest == nil || newest.LessThan(found)) {
			newest = found
		}
	}
	if newest == nil {
		return Set{}, false
	}
	return setIn(filepath.Join(cache, newest.String()), newest.String()), true
}

func setIn(dir, version string) Set {
	set := Set{Version: version, APIServer: filepath.Join(dir, apiServer)}
	if path := filepath.Join(dir, controllerManager); isProgram(path) {
		set.ControllerManager = path
	}
	return set
}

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
	return setIn(dir, found.String()), nil
}
