package redact

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Learn adds the data of an object if it is a Secret.
func (s *Secrets) Learn(object *unstructured.Unstructured) {
	if !IsSecret(object) {
		return
	}
	for _, text := range ValuesOf(object.Object) {
		s.Add(text)
	}
}

var dataFields = []string{"data", "stringData"}

// DataOf returns a Secret's data as the API server would store it, without the empty values.
func DataOf(secret map[string]any) map[string][]byte {
	decoded := map[string][]byte{}
	for _, field := range dataFields {
		data, _ := secret[field].(map[string]any)
		for key, value := range data {
			text, _ := value.(string)
			if raw, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				text = string(raw)
			}
			if text != "" {
				decoded[key] = []byte(text)
			}
		}
	}
	return decoded
}

// ValuesOf returns a Secret's data, and that of the earlier copies which kubectl and others keep in its annotations.
func ValuesOf(secret map[string]any) (values []string) {
	// Where stringData hides a key of data, both values are secret.
	for _, field := range dataFields {
		for _, value := range DataOf(map[string]any{field: secret[field]}) {
			values = append(values, string(value))
		}
	}
	metadata, _ := secret["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	for _, annotation := range annotations {
		var earlier map[string]any
		if text, _ := annotation.(string); strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &earlier) == nil {
			values = append(values, ValuesOf(earlier)...)
		}
	}
	return values
}

// Object returns the object, or for a Secret a copy with its keys and none of its values.
// Its annotations go too, since kubectl keeps a copy of the data in one.
func Object(object *unstructured.Unstructured) *unstructured.Unstructured {
	if !IsSecret(object) {
		return object
	}
	object = object.DeepCopy()
	metadata, _ := object.Object["metadata"].(map[string]any)
	for _, holder := range []any{object.Object["data"], object.Object["stringData"], metadata["annotations"]} {
		values, _ := holder.(map[string]any)
		for key := range values {
			values[key] = "(withheld)"
		}
	}
	return object
}

// IsSecret reports whether the object is a core Secret.
func IsSecret(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "Secret"
}
