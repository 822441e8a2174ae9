package binaries

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// ensureAPIServer returns the exact version of the one in the cache, which it installs if need be.
func (f Finder) ensureAPIServer(ctx context.Context) (string, error) {
	release, damage := f.newestCached(ctx)
	if release != "" {
		return release, nil
	}
	if damage != nil {
		f.Progress(damage.Error())
		damage = fmt.Errorf("%w; remove that folder, and run again where the download works", damage)
	}
	isThere := func() bool {
		release, _ = f.newestCached(ctx)
		return release != ""
	}
	if err := f.install(ctx, apiServer, f.afterMicromamba(source{"envtest's download", f.envtest}), isThere); err != nil {
		return "", errors.Join(damage, fmt.Errorf(
			"cannot install Kubernetes %s; choose another version, or set KUBEBUILDER_ASSETS to a folder with %s\n%w", f.Version, apiServer, err))
	}
	return release, nil
}

// newestCached returns the newest exact version whose API server runs, or "". It also tells of one that is damaged.
func (f Finder) newestCached(ctx context.Context) (release string, damage error) {
	var newest *version.Version
	entries, _ := os.ReadDir(f.cache) // There is no cache at first.
	for _, entry := range entries {
		each, err := version.ParseSemantic(entry.Name())
		if err != nil || !satisfies(entry.Name(), f.Version) {
			continue
		}
		dir := filepath.Join(f.cache, entry.Name())
		if err := verify(ctx, filepath.Join(dir, apiServer)); err != nil {
			damage = fmt.Errorf("the cache's %s is damaged: %w", dir, err)
		} else if newest == nil || each.GreaterThan(newest) {
			newest, release = each, entry.Name()
		}
	}
	return release, damage
}

// ensureControllerManager returns the path of the one in the cache, which it installs unless the same sources have failed before.
func (f Finder) ensureControllerManager(ctx context.Context) (string, error) {
	path := filepath.Join(f.cache, f.Version, controllerManager)
	isThere := func() bool { return verify(ctx, path) == nil }
	if isThere() {
		return path, nil
	}
	sources := f.afterMicromamba(choosePublisher().source(f.Version))
	heading := ""
	for _, each := range sources {
		heading += "tried " + each.name + "\n"
	}

	// The record has a machine with no network try only once.
	record := path + ".failed"
	text, _ := os.ReadFile(record) // There is none before the first failure.
	cause, hasFailed := strings.CutPrefix(string(text), heading)
	if !hasFailed {
		err := f.install(ctx, controllerManager, sources, isThere)
		if err == nil || ctx.Err() != nil {
			_ = os.Remove(record) // It is read only while the program is missing.
			return path, err
		}
		cause = strings.ReplaceAll(err.Error(), "\n", "; ")
		_ = os.WriteFile(record, []byte(heading+cause), 0o644) // A read-only cache fails before any download.
	}
	return "", fmt.Errorf("it could not be installed (%s); to try again, remove %s, or name a mirror in %s", cause, record, mirrorVariable)
}

// stampFile holds the size and time that a program had when it was last seen to run, which spares most runs that test.
func stampFile(program string) string { return program + ".stamp" }

// verify checks that a program in the cache runs, and restores its permission to.
func verify(ctx context.Context, program string) error {
	info, err := os.Stat(program)
	if err != nil {
		return err
	}
	if !isProgram(program) {
		if err := os.Chmod(program, 0o755); err != nil {
			return err
		}
	}
	stamp := fmt.Append(nil, info.Size(), info.ModTime().UnixNano())
	if last, _ := os.ReadFile(stampFile(program)); bytes.Equal(last, stamp) {
		return nil
	}
	if _, err := versionOf(ctx, program); err != nil {
		return err
	}
	_ = os.WriteFile(stampFile(program), stamp, 0o644) // With a read-only cache, the next start is only slower.
	return nil
}
