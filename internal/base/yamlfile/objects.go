package yamlfile

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Object is a Kubernetes object from a user's file.
type Object struct {
	*unstructured.Unstructured
	Position Position
}

// serverFields describe a stored object, and make the API server refuse a new one. The last two are from old servers.
var serverFields = []string{
	"resourceVersion", "managedFields", "creationTimestamp", "generation", "selfLink",
	"deletionTimestamp", "deletionGracePeriodSeconds", "clusterName", "initializers",
}

// Objects reads a file, or the YAML and JSON files under a folder. Lists are
// opened. Each object keeps its uid, so that owners can still be told.
func Objects(path string) ([]Object, error) {
	files, err := filesAt(path)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for _, file := range files {
		found, err := objectsInFile(file)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func objectsInFile(file string) ([]Object, error) {
	text, err := ReadText(file)
	if err != nil {
		return nil, err
	}
	s := &source{file: file}
	// The YAML parser reads most JSON, but neither an escaped emoji nor one value after another.
	if strings.EqualFold(filepath.Ext(file), ".json") {
		return s.objects(s.jsonDocuments, text)
	}
	return s.objects(s.yamlDocuments, piecesOf(text)...)
}

// Parse is Objects for text that a tool rendered. The name stands for a file in messages.
// A later key replaces an earlier one, as in Helm, and many charts rely on that.
func Parse(name string, rendered []byte) ([]Object, error) {
	s := &source{file: name, rendered: true}
	return s.objects(s.yamlDocuments, rendered)
}

func (s *source) objects(parse func([]byte) ([]*yaml.Node, error), pieces ...[]byte) ([]Object, error) {
	var objects []Object
	for _, text := range pieces {
		roots, err := parse(text)
		if err != nil {
			return nil, err
		}
		found, err := s.objectsIn(roots, metav1.TypeMeta{})
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// objectsIn gives a node with no type of its own the one that its list implies.
func (s *source) objectsIn(nodes []*yaml.Node, implied metav1.TypeMeta) ([]Object, error) {
	var objects []Object
	for _, node := range nodes {
		var (
			found []Object
			err   error
		)
		node = resolve(node)
		if items, itemType, isList := openList(node); isList {
			found, err = s.objectsIn(items, itemType)
		} else if !isNull(node) {
			found = make([]Object, 1)
			found[0], err = s.object(node, implied)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// openList takes a List, a typed one such as PodList, or a bare array. A kind such as AllowList has a name.
func openList(node *yaml.Node) (items []*yaml.Node, implied metav1.TypeMeta, isList bool) {
	if node.Kind == yaml.SequenceNode {
		return node.Content, implied, true
	}
	kind, isList := strings.CutSuffix(textAt(node, "kind"), "List")
	if !isList || kind != "" && textAt(node, "metadata", "name") != "" {
		return nil, implied, false
	}
	if kind != "" {
		implied = metav1.TypeMeta{APIVersion: textAt(node, "apiVersion"), Kind: kind}
	}
	if list := valueAt(node, "items"); list != nil {
		return list.Content, implied, list.Kind == yaml.SequenceNode
	}
	// With more than a list's own keys, it has lost its items' indentation or misspelt them.
	for _, each := range entries(node) {
		if key := each.key.Value; key != "apiVersion" && key != "kind" && key != "metadata" && key != "items" {
			return nil, implied, false
		}
	}
	return nil, implied, true
}

func (s *source) object(node *yaml.Node, implied metav1.TypeMeta) (Object, error) {
	at := s.at(node)
	apiVersion, kind := cmp.Or(textAt(node, "apiVersion"), implied.APIVersion), cmp.Or(textAt(node, "kind"), implied.Kind)
	if err := s.checkShape(node, apiVersion, kind); err != nil {
		return Object{}, err
	}
	content, err := Value(s.file, node, kind, nil)
	if err != nil {
		return Object{}, err
	}
	fields, _ := content.(map[string]any)
	object := Object{&unstructured.Unstructured{Object: fields}, at}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)

	name := cmp.Or(object.GetName(), strings.TrimRight(object.GetGenerateName(), "-."))
	if name == "" {
		return Object{}, at.Errorf("this %s has no metadata.name", kind)
	}
	object.SetName(name)
	object.SetGenerateName("")
	for _, field := range serverFields {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	return object, nil
}
