// Package cache locates what handsoff keeps between runs.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns the path of one of the cache's folders, which need not exist.
func Dir(name string) (string, error) {
	root := os.Getenv("HANDSOFF_CACHE")
	if root == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set HANDSOFF_CACHE to a folder for handsoff's cache", err)
		}
		root = filepath.Join(userCache, "handsoff")
	}
	return filepath.Abs(filepath.Join(root, name))
}
