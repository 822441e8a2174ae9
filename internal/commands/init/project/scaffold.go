package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// These are where kubebuilder and operator-sdk keep things.
const (
	projectFile   = "PROJECT"
	crdDir        = "config/crd/bases"
	sampleDir     = "config/samples"
	rbacDir       = "config/rbac"
	managerFile   = "config/manager/manager.yaml"
	deploymentDir = "config/default"
)

type declaration struct {
	ProjectName string
	Resources   []resource
}

type resource struct {
	Group, Domain, Version, Kind, Path string
	API                                *struct{}
	Controller                         bool
	// Controllers took the place of Controller when a kind could have several.
	Controllers []struct{}
}

// readScaffold finds the PROJECT file, and returns the resources that it declares.
func (p *Project) readScaffold(binary string) ([]resource, error) {
	roots := scaffoldRoots()
	own := findProgram(".", p.Name, binary)
	switch {
	case own != nil && !slices.Contains(roots, ".") && (binary == "" || own.Built(binary)):
		// A project below the operator's own is most likely its packaging.
		return nil, nil
	case len(roots) > 1 && binary == "":
		return nil, yamlfile.CommandLine.Errorf("there are several projects here; run init in one of %s", strings.Join(roots, ", "))
	case len(roots) != 1:
		return nil, nil
	}
	p.Root, p.IsScaffolded = roots[0], true
	var declared declaration
	if err := readYAML(p.at(projectFile), &declared); err != nil {
		return nil, err
	}
	p.Name = cmp.Or(declared.ProjectName, p.Name)
	return declared.Resources, nil
}

// scaffoldRoots lists the folders with a PROJECT file that are nearest to the working one.
func scaffoldRoots() []string {
	for _, pattern := range []string{".", "*", "*/*"} {
		files, _ := filepath.Glob(filepath.Join(pattern, projectFile)) // The pattern is well formed.
		var roots []string
		for _, file := range files {
			// On a file system that ignores case, a folder called project has that name too.
			if root := filepath.Dir(file); isFile(file) && !isUnder(root, isForeign) && !isUnder(root, isSideFolder) {
				roots = append(roots, root)
			}
		}
		if len(roots) > 0 {
			return roots
		}
	}
	return nil
}

// kindOf trusts the CRDs over the PROJECT file, in which older projects give the whole group and then the domain again.
func (p *Project) kindOf(r resource) schema.GroupVersionKind {
	// A built-in kind's group is declared by its package's name, such as core.
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if kind.Kind == r.Kind && goType.PkgPath() == r.Path {
			return kind
		}
	}
	declared := schema.GroupVersionKind{Group: strings.Trim(r.Group+"."+r.Domain, "."), Version: r.Version, Kind: r.Kind}
	if p.CRD(declared.GroupKind()) != nil {
		return declared
	}
	for _, crd := range p.CRDs {
		if crd.Spec.Names.Kind == r.Kind && (r.API != nil || crd.Spec.Group == r.Group) {
			declared.Group = crd.Spec.Group
		}
	}
	return declared
}

// scaffoldedInstall prefers a variant of config/default with the webhooks, such as config/default-with-webhooks.
func (p *Project) scaffoldedInstall(binary string) *Install {
	variants, _ := filepath.Glob(p.at(deploymentDir + "*webhook*")) // Only a folder's odd name can spoil the pattern.
	for _, dir := range append(variants, p.at(deploymentDir)) {
		if !isFolder(dir) {
			continue
		}
		install := &Install{Kustomize: dir}
		err := p.load(install, binary)
		if err == nil {
			return install
		}
		p.note("%s is passed over: %v", dir, err)
	}
	return nil
}

// scaffoldedSources is what config/default would be made of, for a project in which that does not build.
func (p *Project) scaffoldedSources(binary string) *Install {
	var listed struct{ Resources []string }
	if err := readYAML(p.at(filepath.Join(rbacDir, "kustomization.yaml")), &listed); err != nil || !isFolder(p.at(rbacDir)) {
		return nil
	}
	if len(listed.Resources) == 0 {
		listed.Resources = []string{"."}
	}
	install := &Install{}
	for _, name := range listed.Resources {
		install.Manifests = append(install.Manifests, p.at(filepath.Join(rbacDir, name)))
	}
	if isFile(p.at(managerFile)) {
		install.Manifests = append(install.Manifests, p.at(managerFile))
	}
	if err := p.load(install, binary); err != nil {
		p.note("%s is passed over: %v", p.at(rbacDir), err)
		return nil
	}
	return install
}
