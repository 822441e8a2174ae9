package binaries

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/tools/setup-envtest/remote"
	"sigs.k8s.io/controller-runtime/tools/setup-envtest/store"
	"sigs.k8s.io/controller-runtime/tools/setup-envtest/versions"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// A source fetches binaries into scratch, and returns the folder that holds them.
type source struct {
	name  string
	fetch func(ctx context.Context, scratch string) (string, error)
}

// afterMicromamba puts micromamba first, where there is one.
func (f Finder) afterMicromamba(other source) []source {
	if isProgram("micromamba") {
		return []source{{"micromamba", f.micromamba}, other}
	}
	return []source{other}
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
