package project

import (
	"path/filepath"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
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
	for _, file := range files {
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

func decode[T any](object yamlfile.Object) (typed T, _ error) {
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed); err != nil {
		return typed, object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
	}
	return typed, nil
}
