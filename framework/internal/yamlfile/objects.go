package yamlfile

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/e2e-framework/klient/decoder"
)

// Object is a Kubernetes object from a user's file.
type Object struct {
	*unstructured.Unstructured
	Position Position
}

// serverFields describe a stored object, and make the API server refuse a new one.
var serverFields = []string{
	"resourceVersion", "managedFields", "creationTimestamp", "generation", "selfLink",
	"deletionTimestamp", "deletionGracePeriodSeconds",
}

// Objects reads a file, or the YAML and JSON files under a folder. Lists are
// opened. Each object keeps its uid, so that owners can still be told.
func Objects(path string) ([]Object, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return objectsInFile(path)
	}
	var objects []Object
	err := filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return Position{File: file}.Errorf("%v", err)
		}
		// kubebuilder keeps fragments for kustomize there, which are no whole objects.
		if entry.IsDir() && entry.Name() == "patches" && filepath.Clean(file) != filepath.Clean(path) {
			return filepath.SkipDir
		}
		if entry.IsDir() || !isManifest(entry.Name()) {
			return nil
		}
		found, err := objectsInFile(file)
		objects = append(objects, found...)
		return err
	})
	return objects, err
}

// isManifest passes over what kustomize keeps beside manifests.
func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) && !strings.HasPrefix(name, "kustomiz")
}

func objectsInFile(path string) ([]Object, error) {
	roots, err := Documents(path)
	if err != nil {
		return nil, err
	}
	return objectsIn(path, roots)
}

// Parse is Objects for text that is in no file. The name stands for one in messages.
func Parse(name string, text []byte) ([]Object, error) {
	roots, err := documentsIn(name, text)
	if err != nil {
		return nil, err
	}
	return objectsIn(name, roots)
}

func objectsIn(path string, roots []*yaml.Node) ([]Object, error) {
	var objects []Object
	for _, root := range roots {
		found, err := objectsInDocument(path, root)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func objectsInDocument(path string, root *yaml.Node) ([]Object, error) {
	at := Position{path, root.Line}
	for _, key := range []string{"apiVersion", "kind"} {
		if valueOf(root, key) == nil {
			return nil, at.Errorf("not a Kubernetes object: it has no %s", key)
		}
	}
	quoteLabels(root)
	text, err := yaml.Marshal(root)
	if err != nil {
		return nil, at.Errorf("%v", err)
	}
	document := &unstructured.Unstructured{}
	if err := decoder.Decode(bytes.NewReader(text), document); err != nil {
		return nil, at.Errorf("not a Kubernetes object: %v", err)
	}

	objects := []Object{{document, at}}
	if items := valueOf(root, "items"); items != nil && strings.HasSuffix(document.GetKind(), "List") {
		objects = nil
		err := document.EachListItem(func(item runtime.Object) error {
			if item, ok := item.(*unstructured.Unstructured); ok {
				objects = append(objects, Object{item, Position{path, items.Content[len(objects)].Line}})
			}
			return nil
		})
		if err != nil {
			return nil, at.Errorf("items: %v", err)
		}
	}
	for _, object := range objects {
		if err := object.prepare(); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (o Object) prepare() error {
	if o.GetKind() == "" || o.GetAPIVersion() == "" {
		return o.Position.Errorf("not a Kubernetes object: it has no apiVersion or no kind")
	}
	if o.GetName() == "" {
		o.SetName(strings.TrimRight(o.GetGenerateName(), "-."))
	}
	if o.GetName() == "" {
		return o.Position.Errorf("this %s has no metadata.name", o.GetKind())
	}
	o.SetGenerateName("")
	for _, field := range serverFields {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	return nil
}

// quoteLabels makes a label typed as true or 1 the string that the user meant.
func quoteLabels(node *yaml.Node) {
	if metadata := valueOf(node, "metadata"); metadata != nil {
		quoteScalars(valueOf(metadata, "labels"))
		quoteScalars(valueOf(metadata, "annotations"))
	}
	quoteScalars(valueOf(node, "matchLabels"))
	for _, child := range node.Content {
		quoteLabels(child)
	}
}

func quoteScalars(mapping *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return
	}
	for _, text := range mapping.Content {
		if text.Kind == yaml.ScalarNode && text.ShortTag() != "!!merge" {
			if isNull(text) {
				text.Value = ""
			}
			text.Tag, text.Style = "!!str", yaml.DoubleQuotedStyle
		}
	}
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if value := resolve(mapping.Content[i+1]); mapping.Content[i].Value == key && !isNull(value) {
			return value
		}
	}
	return nil
}
