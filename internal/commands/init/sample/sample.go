// Package sample makes up a plain object of a kind, as YAML for a person to edit.
package sample

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// builtIn has a document for each built-in kind that is refused, or has nothing to edit, with only a name.
//
//go:embed builtin.yaml
var builtIn string

// Text returns an object with these labels and annotations. For a built-in kind crd is nil.
func Text(kind schema.GroupVersionKind, crd *apiextensionsv1.CustomResourceDefinition, marks metav1.ObjectMeta) string {
	metadata := mapping()
	put(metadata, "name", text("sample"))
	putStrings(metadata, "labels", marks.Labels)
	putStrings(metadata, "annotations", marks.Annotations)
	root := mapping()
	put(root, "apiVersion", text(kind.GroupVersion().String()))
	put(root, "kind", text(kind.Kind))
	put(root, "metadata", metadata)
	if props := Schema(crd, kind.Version); props != nil {
		root.Content = append(root.Content, content(*props).Content...)
	}

	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(root) // Each node is well formed.
	return out.String() + builtInContent(kind.GroupKind())
}

// Schema returns that of one version, or nil.
func Schema(crd *apiextensionsv1.CustomResourceDefinition, version string) *apiextensionsv1.JSONSchemaProps {
	if crd == nil {
		return nil
	}
	for _, each := range crd.Spec.Versions {
		if each.Name == version && each.Schema != nil {
			return each.Schema.OpenAPIV3Schema
		}
	}
	return nil
}

func builtInContent(kind schema.GroupKind) string {
	for document := range strings.SplitSeq(builtIn, "--- # ") {
		if kinds, content, _ := strings.Cut(document, "\n"); slices.Contains(strings.Fields(kinds), kind.String()) {
			return content
		}
	}
	return ""
}

func mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, text(key), value)
}

func putStrings(parent *yaml.Node, key string, values map[string]string) {
	if len(values) == 0 {
		return
	}
	child := mapping()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		put(child, name, text(values[name]))
	}
	put(parent, key, child)
}

// text goes through the encoder, which also quotes what only YAML 1.1 reads as no string.
func text(value string) *yaml.Node {
	var node yaml.Node
	_ = node.Encode(value) // It is a string.
	return &node
}
