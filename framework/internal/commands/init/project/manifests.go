package project

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
)

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// CRD returns a custom kind's definition, or nil.
func (p *Project) CRD(kind schema.GroupKind) *apiextensionsv1.CustomResourceDefinition {
	for i, crd := range p.CRDs {
		if storedKind(crd).GroupKind() == kind {
			return &p.CRDs[i]
		}
	}
	return nil
}

// Sample returns an object of the kind that starts one of the project's files, if possible in that version.
func (p *Project) Sample(kind schema.GroupVersionKind) (sample yamlfile.Object, found bool) {
	for _, each := range p.samples {
		if each.GroupVersionKind() == kind {
			return each, true
		}
		if each.GroupVersionKind().GroupKind() == kind.GroupKind() {
			sample, found = each, true
		}
	}
	return sample, found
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
	if len(objects) == 0 && path != crdDir {
		return yamlfile.Position{File: path}.Errorf("it holds no Kubernetes object")
	}
	return p.addObjects(path, objects)
}

func (p *Project) addObjects(path string, objects []yamlfile.Object) error {
	var crds []apiextensionsv1.CustomResourceDefinition
	for _, object := range objects {
		if object.GroupVersionKind() != crdKind {
			continue
		}
		crd, err := decode[apiextensionsv1.CustomResourceDefinition](object)
		if err != nil {
			return err
		}
		if p.CRD(storedKind(crd).GroupKind()) == nil {
			crds = append(crds, crd)
		}
	}
	if p.CRDs = append(p.CRDs, crds...); len(objects) > 0 {
		p.Setup = append(p.Setup, filepath.Clean(path))
	}
	return nil
}

func decode[T any](object yamlfile.Object) (typed T, _ error) {
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed); err != nil {
		return typed, object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
	}
	return typed, nil
}

// readSamples takes one object from each file, since a sample's further documents are its companions.
func (p *Project) readSamples() {
	_ = filepath.WalkDir(sampleDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isYAML(path) || strings.HasPrefix(entry.Name(), "kustomiz") {
			return nil
		}
		objects, err := yamlfile.Objects(path)
		if err != nil {
			p.note("a sample is passed over: %v", err)
		}
		p.samples = append(p.samples, objects[:min(1, len(objects))]...)
		return nil
	})
}

func isYAML(path string) bool { return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml" }

// The search is bounded, as the folder may be somebody's home.
const (
	searchDepth   = 4
	searchEntries = 20_000
	searchBytes   = 8 << 20
)

// foreignFolders hold what is not the operator's own, or is no whole object.
var foreignFolders = []string{"vendor", "node_modules", "venv", "third_party", "testdata", "templates", "patches", "_artifacts"}

// search finds custom resources, and files with nothing but CRDs. It passes over whatever it cannot read.
func (p *Project) search(forCRDs bool) {
	visited := 0
	var firsts []yamlfile.Object
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch visited++; {
		case visited > searchEntries:
			return filepath.SkipAll
		case err != nil || path == ".":
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(foreignFolders, entry.Name()) || strings.Count(path, "/") >= searchDepth):
			return filepath.SkipDir
		default:
			objects := manifestAt(path, entry)
			if forCRDs && p.areNewCRDs(objects) {
				_ = p.addObjects(path, objects)
			}
			firsts = append(firsts, objects[:min(1, len(objects))]...)
		}
		return nil
	})
	// An object of a built-in kind is more likely the operator's own Deployment than a sample.
	p.samples = slices.DeleteFunc(firsts, func(object yamlfile.Object) bool { return p.CRD(object.GroupVersionKind().GroupKind()) == nil })
}

func manifestAt(path string, entry fs.DirEntry) []yamlfile.Object {
	if !isYAML(path) {
		return nil
	}
	if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > searchBytes {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(text, []byte("apiVersion")) {
		return nil
	}
	objects, _ := yamlfile.Parse(path, text)
	return objects
}

func (p *Project) areNewCRDs(objects []yamlfile.Object) bool {
	return !slices.ContainsFunc(objects, func(object yamlfile.Object) bool {
		return object.GroupVersionKind() != crdKind ||
			slices.ContainsFunc(p.CRDs, func(known apiextensionsv1.CustomResourceDefinition) bool { return known.Name == object.GetName() })
	})
}
