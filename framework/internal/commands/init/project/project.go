// Package project reads from the working folder what a profile needs. It runs nothing.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/filter"
)

// These are where kubebuilder and operator-sdk keep things.
const (
	projectFile = "PROJECT"
	crdDir      = "config/crd/bases"
	sampleDir   = "config/samples"
	rbacDir     = "config/rbac"
	// Kustomization deploys the whole operator.
	Kustomization = "config/default"
)

// Project is what the folder holds. Its paths are relative to that.
type Project struct {
	Name string
	// Manager is nil unless kubebuilder or operator-sdk made the project.
	Manager *Manager
	// Setup lists the files and folders that hold the CRDs.
	Setup []string
	CRDs  []apiextensionsv1.CustomResourceDefinition
	// Controllers lists what the operator is declared to act on. Without a declaration that is each CRD's kind.
	Controllers []Controller
	// Notes say what was found and cannot be used.
	Notes []string

	// samples holds the first object of each file that may be one.
	samples []yamlfile.Object
}

// Controller is one kind that the operator acts on.
type Controller struct {
	Kind schema.GroupVersionKind
	// Filter has the clauses that the project's configuration shows.
	Filter filter.Spec
	// Predicate is a place in the code that filters events, if one was found.
	Predicate string
}

type declaration struct {
	ProjectName string
	Domain      string
	Resources   []resource
}

type resource struct {
	Group, Domain, Version, Kind, Path string
	API                                *struct{}
	Webhooks                           *struct{}
	Controller                         bool
}

// Read takes the CRDs from setup, and searches for them if that is empty or there is a project.
func Read(setup []string) (*Project, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &Project{Name: filepath.Base(here)}
	for _, path := range setup {
		if err := p.addSetup(path); err != nil {
			return nil, err
		}
	}
	// On a file system that ignores case, a folder called project has that name too.
	if info, err := os.Stat(projectFile); err == nil && !info.IsDir() {
		return p, p.readScaffold()
	}
	p.search(len(setup) == 0)
	for _, crd := range p.CRDs {
		p.Controllers = append(p.Controllers, Controller{Kind: storedKind(crd)})
	}
	return p, nil
}

func (p *Project) readScaffold() error {
	var declared declaration
	if err := readYAML(projectFile, &declared); err != nil {
		return err
	}
	p.Name = cmp.Or(declared.ProjectName, p.Name)
	if _, err := os.Stat(crdDir); err == nil && !slices.Contains(p.Setup, crdDir) {
		if err := p.addSetup(crdDir); err != nil {
			return err
		}
	}
	for _, each := range declared.Resources {
		if kind := each.kind(); each.API != nil && p.CRD(kind.GroupKind()) == nil {
			return yamlfile.Position{File: crdDir}.Errorf("there is no CRD for %s yet; run `make manifests`, which also writes its roles, and then init again", kind.Kind)
		}
	}
	p.readSamples()
	if err := p.readManager(); err != nil {
		return err
	}
	p.Manager.HasWebhooks = slices.ContainsFunc(declared.Resources, func(r resource) bool { return r.Webhooks != nil })
	return p.readControllers(declared.Resources)
}

func (r resource) kind() schema.GroupVersionKind {
	// A built-in kind's group is declared by its package's name, such as core.
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if kind.Kind == r.Kind && goType.PkgPath() == r.Path {
			return kind
		}
	}
	return schema.GroupVersionKind{Group: strings.Trim(r.Group+"."+r.Domain, "."), Version: r.Version, Kind: r.Kind}
}

// readYAML passes over keys that into lacks, as these files belong to other tools.
func readYAML[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = yaml.Unmarshal(text, into)
	}
	if err != nil {
		return yamlfile.Position{File: path}.Errorf("%v", err)
	}
	return nil
}

func (p *Project) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
