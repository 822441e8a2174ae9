package project

import (
	"path/filepath"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

func isCRD(object yamlfile.Object) bool { return object.GroupVersionKind() == crdKind }

// CRD returns a custom kind's definition, or nil.
func (p *Project) CRD(kind schema.GroupKind) *apiextensionsv1.CustomResourceDefinition {
	for i, crd := range p.CRDs {
		if storedKind(crd).GroupKind() == kind {
			return &p.CRDs[i]
		}
	}
	return nil
}

func storedKind(crd apiextensionsv1.CustomResourceDefinition) schema.GroupVersionKind {
	kind := schema.GroupVersionKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			kind.Version = version.Name
		}
	}
	return kind
}

func (p *Project) addSetup(path string) error {
	objects, err := yamlfile.Objects(path)
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		return yamlfile.Position{File: path}.Errorf("it holds no Kubernetes object")
	}
	p.Setup = append(p.Setup, filepath.Clean(path))
	_, err = p.learnCRDs(objects)
	return err
}

// learnCRDs reports whether any of them is new.
func (p *Project) learnCRDs(objects []yamlfile.Object) (bool, error) {
	known := len(p.CRDs)
	for _, object := range objects {
		if !isCRD(object) {
			continue
		}
		crd, err := decode[apiextensionsv1.CustomResourceDefinition](object)
		if err != nil {
			return false, err
		}
		if p.CRD(storedKind(crd).GroupKind()) == nil {
			p.CRDs = append(p.CRDs, crd)
		}
	}
	return len(p.CRDs) > known, nil
}

// ownCRDFiles lists the files with nothing but CRDs. A scaffolded project has a folder for them.
func (p *Project) ownCRDFiles(maySearch bool) ([]manifest, error) {
	if dir := p.at(crdDir); p.IsScaffolded && isFolder(dir) {
		objects, err := yamlfile.Objects(dir)
		return []manifest{{path: dir, objects: objects}}, err
	}
	var files []manifest
	for _, file := range p.found.manifests {
		onlyCRDs := file.mistake == nil && !slices.ContainsFunc(file.objects, func(object yamlfile.Object) bool { return !isCRD(object) })
		if maySearch && onlyCRDs && !isUnder(file.path, isTestFolder) {
			files = append(files, file)
		}
	}
	return files, nil
}

// addCRDs puts into Setup the files that define what the operator does not ship.
func (p *Project) addCRDs(files []manifest) error {
	if p.Install != nil {
		if _, err := p.learnCRDs(p.Install.objects); err != nil {
			return err
		}
	}
	// One that ships CRDs lacks only those that it has a use for. The others in its repository are for development.
	shipsCRDs := p.Install != nil && slices.ContainsFunc(p.Install.objects, isCRD)
	for _, file := range files {
		if shipsCRDs && !slices.ContainsFunc(file.objects, p.Install.mayUse) {
			continue
		}
		isNeeded, err := p.learnCRDs(file.objects)
		if err != nil {
			return err
		}
		if isNeeded {
			p.Setup = append(p.Setup, file.path)
		}
	}
	return nil
}

// mayUse reports whether one of its roles names the CRD's resource, or one of its objects is of that kind.
func (i *Install) mayUse(definition yamlfile.Object) bool {
	crd, err := decode[apiextensionsv1.CustomResourceDefinition](definition)
	names := func(list []string, name string) bool {
		return slices.Contains(list, name) || slices.Contains(list, "*")
	}
	grants := func(rule rbacv1.PolicyRule) bool {
		return names(rule.APIGroups, crd.Spec.Group) && names(rule.Resources, crd.Spec.Names.Plural)
	}
	return err != nil || slices.ContainsFunc(i.objects, func(object yamlfile.Object) bool {
		kind := object.GroupVersionKind().GroupKind()
		if kind.Group != rbacv1.GroupName {
			return kind == storedKind(crd).GroupKind()
		}
		role, _ := decode[rbacv1.ClusterRole](object) // A Role has the same rules, and a binding has none.
		return slices.ContainsFunc(role.Rules, grants)
	})
}

func decode[T any](object yamlfile.Object) (typed T, _ error) {
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed); err != nil {
		return typed, object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
	}
	return typed, nil
}
