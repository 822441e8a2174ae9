package local

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/internal/base/cache"
)

// A new API server takes a second to create its built-in roles one by one, and no operator can start before that.
// So they are kept from the first start of each version. The server still reconciles them with its own.

func (c *Cluster) rolesFile() (string, error) {
	dir, err := cache.Dir("roles")
	return filepath.Join(dir, c.set.Version+".gz"), err
}

// cachedRoles returns nil for a file that is absent or damaged, as gzip's checksum shows.
func (c *Cluster) cachedRoles() (roles Snapshot) {
	path, err := c.rolesFile()
	if err != nil {
		return nil
	}
	zipped, _ := os.ReadFile(path) // gzip refuses an empty one.
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil
	}
	content, err := io.ReadAll(unzipped)
	if err != nil || gob.NewDecoder(bytes.NewReader(content)).Decode(&roles) != nil {
		return nil
	}
	return roles
}

// cacheRoles must come before the run makes anything, so that no role of one run reaches another.
func (c *Cluster) cacheRoles(ctx context.Context) error {
	if err := c.await(ctx, "/readyz"); err != nil {
		return err
	}
	roles, err := c.Snapshot(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(roles, func(key, _ string) bool { return !hasAnyPrefix(key, "role", "clusterrole") })
	_ = c.writeRoles(roles) // With no cache to write to, the next start is only slower.
	return nil
}

func (c *Cluster) writeRoles(roles Snapshot) error {
	path, err := c.rolesFile()
	if err != nil {
		return err
	}
	var content bytes.Buffer
	zipped := gzip.NewWriter(&content)
	if err := errors.Join(gob.NewEncoder(zipped).Encode(roles), zipped.Close(), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}
