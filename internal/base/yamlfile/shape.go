package yamlfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	metadataKeys = keysOf(Fields(reflect.TypeFor[metav1.ObjectMeta]()))
	// sections are the keys at the top of an object that hold others.
	sections = []string{"metadata", "spec", "status", "data", "stringData", "binaryData"}
	topKeys  = append([]string{"apiVersion", "kind", "type", "immutable"}, sections...)
)

// checkShape refuses what is no object, and what the API server would take for another than was meant:
// it drops a key that has slipped out of its place, and says nothing.
func (s *source) checkShape(node *yaml.Node, apiVersion, kind string) error {
	switch at := s.at(node); {
	case node.Kind != yaml.MappingNode:
		return at.Errorf("not a Kubernetes object, but plain text; save one with `kubectl get ... -o yaml`")
	case kind == "" && apiVersion != "" && len(node.Content) == 2:
		return at.Errorf("not a Kubernetes object: it has no kind; check the lines below for lost indentation")
	case kind == "" && valueAt(node, "items") != nil:
		return at.Errorf("this list has no kind; kubectl prints that last, so the file may be cut short")
	case apiVersion == "":
		return at.Errorf("not a Kubernetes object: it has no apiVersion")
	case kind == "":
		return at.Errorf("not a Kubernetes object: it has no kind")
	case strings.Count(apiVersion, "/") > 1:
		return at.Errorf("%q is not an apiVersion, such as v1 or apps/v1", apiVersion)
	case kind == "List":
		return at.Errorf(`a List has its objects under items, each starting with "- "`)
	case s.rendered:
		return nil
	}

	top := entries(node)
	for i := 1; i < len(top); i++ {
		if above := top[i-1]; isBlank(above.value) && slices.Contains(sections, above.key.Value) && !slices.Contains(topKeys, top[i].key.Value) {
			return s.at(top[i].key).Errorf("%v", lostIndentation(top[i].key, above.key))
		}
	}
	if metadata := valueAt(node, "metadata"); metadata != nil {
		return s.checkMetadata(entries(metadata))
	}
	return nil
}

func (s *source) checkMetadata(fields []entry) error {
	for i, field := range fields {
		switch at, key := s.at(field.key), field.key.Value; {
		case holdsLabels(field) && !isNull(field.value) && !isFlatMapping(field.value):
			return at.Errorf(`metadata.%s: expected lines of "key: value", each value a single one`, key)
		case slices.Contains(metadataKeys, key), slices.Contains(serverFields, key):
		case i > 0 && at.Line > 0 && holdsLabels(fields[i-1]) && Nearest(key, metadataKeys) == "":
			return at.Errorf("%v", lostIndentation(field.key, fields[i-1].key))
		default:
			return at.Errorf("metadata: unknown key %q; %s", key, Suggest(key, metadataKeys))
		}
	}
	return nil
}

func holdsLabels(field entry) bool {
	return field.key.Value == "labels" || field.key.Value == "annotations"
}

func isFlatMapping(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && !slices.ContainsFunc(entries(node), func(each entry) bool { return each.value.Kind != yaml.ScalarNode })
}

func lostIndentation(key, parent *yaml.Node) error {
	return fmt.Errorf("key %q has lost its indentation; it belongs under %q on line %d", key.Value, parent.Value, parent.Line)
}
