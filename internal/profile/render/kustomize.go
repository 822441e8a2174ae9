// Package render turns a kustomization or a chart into objects, with no cluster and no other program.
package render

import (
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// Kustomize does what `kustomize build` does.
func Kustomize(dir string) ([]yamlfile.Object, error) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(plainFiles{filesys.MakeFsOnDisk()}, dir)
	if err != nil {
		return nil, err
	}
	text, err := built.AsYaml()
	if err != nil {
		return nil, err
	}
	return yamlfile.Parse(dir+rendered, text)
}

// plainFiles keeps kustomize from reading what has no end.
type plainFiles struct{ filesys.FileSystem }

func (f plainFiles) ReadFile(path string) ([]byte, error) {
	// kustomize tells a folder and an absent file by the errors that it knows.
	if f.Exists(path) && !f.IsDir(path) {
		if err := yamlfile.CheckFile(path); err != nil {
			return nil, err
		}
	}
	return f.FileSystem.ReadFile(path)
}

// rendered tells a reader that a line number is not that of the source.
const rendered = " (as rendered)"
