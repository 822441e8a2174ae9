package yamlfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// filesAt lists the YAML and JSON files under a folder. Any other path stands for itself.
// Links to folders are not followed, so none can lead in a circle.
func filesAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	var files []string
	root := path + string(filepath.Separator)
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fileError(file, err)
		}
		// Editors, macOS and mounted ConfigMaps keep copies under hidden names.
		name := strings.ToLower(entry.Name())
		hidden := strings.HasPrefix(name, ".")
		switch {
		// kubebuilder keeps fragments for kustomize in patches, which are no whole objects.
		case entry.IsDir() && file != root && (hidden || name == "patches"):
			return filepath.SkipDir
		case !entry.IsDir() && !hidden && !strings.HasPrefix(name, "kustomiz") && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			files = append(files, file)
		}
		return nil
	})
	return files, err
}
