// Package project reads from the working folder what a profile needs. It runs nothing.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// Project is what the working folder holds. Its paths are relative to that.
type Project struct {
	// Name is safe in the name of a file, an object or a Helm release.
	Name string
	// Root is the folder of a scaffolded project, and otherwise the working one.
	Root string
	// IsScaffolded says that kubebuilder or operator-sdk made it.
	IsScaffolded bool
	// Program is nil unless the operator's Go source is here.
	Program *Program
	// Install is nil unless something here deploys the operator.
	Install *Install
	// Setup lists the files and folders that the user named, and those with the CRDs that Install lacks.
	Setup []string
	CRDs  []apiextensionsv1.CustomResourceDefinition
	// Controllers lists what the operator is declared to act on. Without a declaration that is each CRD's kind.
	Controllers []Controller
	// Notes say what was found and cannot be used.
	Notes []string

	found   findings
	samples map[schema.GroupVersionKind][]Sample
}

// Hints are what the user has said of the project.
type Hints struct {
	// Setup lists files and folders to apply first. Outside a scaffolded project, no other CRDs are then looked for.
	Setup []string
	// Binary is the operator's program, if the user has named it.
	Binary string
}

// Read finds the project in the working folder, or in a folder below it.
func Read(hints Hints) (*Project, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &Project{Name: filepath.Base(here), Root: ".", samples: map[schema.GroupVersionKind][]Sample{}}
	for _, path := range hints.Setup {
		if err := p.addSetup(path); err != nil {
			return nil, err
		}
	}
	declared, err := p.readScaffold(hints.Binary)
	if err != nil {
		return nil, err
	}
	p.Name = profile.SafeName(p.Name)
	p.found = search(p.Root)
	p.noteBrokenSamples()
	p.Program = findProgram(p.Root, p.Name, hints.Binary)

	ownCRDs, err := p.ownCRDFiles(len(hints.Setup) == 0)
	if err != nil {
		return nil, err
	}
	p.Install = p.findInstall(hints.Binary)
	if err := p.addCRDs(ownCRDs); err != nil {
		return nil, err
	}
	if !p.IsScaffolded && p.Install == nil && len(p.CRDs) == 0 {
		// Nothing says that this program is an operator.
		p.Program = nil
	}
	return p, p.readControllers(declared)
}

// at turns a path within the project into one from the working folder.
func (p *Project) at(path string) string { return filepath.Join(p.Root, path) }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readYAML passes over keys that into lacks, as these files belong to other tools.
func readYAML[T any](path string, into *T) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(text, into); err != nil {
		return yamlfile.Position{File: path}.Errorf("%v", err)
	}
	return nil
}

func (p *Project) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
