package binaries

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
)

// damage is a folder of the cache whose API server cannot be used.
type damage struct {
	dir   string
	cause error
}

func (d damage) String() string { return fmt.Sprintf("the cache's %s is damaged: %v", d.dir, d.cause) }

// newestIn returns the newest sound set of the wanted version, or the zero Set, and the damaged ones that it passed over.
func newestIn(ctx context.Context, cache, want string) (Set, []damage) {
	var releases []*version.Version
	entries, _ := os.ReadDir(cache) // There is no cache at first.
	for _, entry := range entries {
		release, err := version.ParseSemantic(entry.Name())
		if err == nil && satisfies(entry.Name(), want) {
			releases = append(releases, release)
		}
	}
	slices.SortFunc(releases, func(a, b *version.Version) int {
		order, _ := b.Compare(a.String()) // It has just been parsed.
		return order
	})
	var damaged []damage
	for _, release := range releases {
		dir := filepath.Join(cache, release.String())
		err := verify(ctx, filepath.Join(dir, apiServer))
		if err == nil {
			return Set{Version: release.String(), APIServer: filepath.Join(dir, apiServer), Cached: true}, damaged
		}
		damaged = append(damaged, damage{dir, err})
	}
	return Set{}, damaged
}

// fingerprint is kept beside each program in the cache. Its size and time spare most runs the hashing.
type fingerprint struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	SHA256   string `json:"sha256"`
}

func fingerprintFile(program string) string { return program + ".json" }

// verify checks that a program is as it was when it was first seen to run, and restores its permission to run.
func verify(ctx context.Context, program string) error {
	name := filepath.Base(program)
	info, err := os.Stat(program)
	if err != nil {
		return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	if !isProgram(program) {
		if err := os.Chmod(program, 0o755); err != nil {
			return fmt.Errorf("%s is not executable: %w", name, err)
		}
	}

	var first fingerprint
	text, _ := os.ReadFile(fingerprintFile(program)) // With none, running the program has to do.
	known := json.Unmarshal(text, &first) == nil
	now := fingerprint{Size: info.Size(), Modified: info.ModTime().UnixNano(), SHA256: first.SHA256}
	if known && now == first {
		return nil
	}
	if now.SHA256, err = checksumOf(program); err != nil {
		return err
	}
	if known && now.SHA256 != first.SHA256 {
		return fmt.Errorf("%s has changed since it was installed", name)
	}
	if err := exec.CommandContext(ctx, program, "--version").Run(); err != nil {
		return fmt.Errorf("%s does not run: %w", name, err)
	}
	text, _ = json.Marshal(now)                             // It holds only numbers and a string.
	_ = os.WriteFile(fingerprintFile(program), text, 0o644) // With a read-only cache, the next start is only slower.
	return nil
}

func checksumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
