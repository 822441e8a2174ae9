package wire

import (
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// Secret is what a body that holds a Secret, or any kind of patch for one, sets.
type Secret struct {
	Data map[string][]byte
	// Metadata is JSON.
	Metadata []byte
	// Values are to be masked: the data, and that of earlier copies in its annotations.
	Values []string
}

// ReadSecret returns an empty Secret for a body that the API server will refuse.
func ReadSecret(body []byte) Secret {
	secret := Secret{Data: map[string][]byte{}}
	for _, part := range partsOfSecret(body) {
		maps.Copy(secret.Data, redact.DataOf(part))
		secret.Values = append(secret.Values, redact.ValuesOf(part)...)
		if part["metadata"] != nil {
			metadata, _ := json.Marshal(part["metadata"]) // It came from JSON.
			secret.Metadata = append(secret.Metadata, metadata...)
		}
	}
	return secret
}

// partsOfSecret returns the object, or for a JSON patch one for each operation.
func partsOfSecret(body []byte) (parts []map[string]any) {
	var object map[string]any
	if envelope, ok := unwrap(body); ok {
		var secret corev1.Secret
		_ = secret.Unmarshal(envelope.Raw)                                       // What cannot be read, the API server refuses.
		object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(&secret) // Any Secret can be converted.
		return append(parts, object)
	}
	unmarshalText(body, &object)
	if object != nil {
		return append(parts, object)
	}

	var operations []struct {
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	unmarshalText(body, &operations)
	for _, operation := range operations {
		parts = append(parts, placed(operation.Value, pointer.Pointer(operation.Path).Keys()))
	}
	return parts
}

// placed returns an object that holds only the value, under those keys.
func placed(value any, keys []string) map[string]any {
	for i := len(keys) - 1; i >= 0; i-- {
		value = map[string]any{keys[i]: value}
	}
	object, _ := value.(map[string]any)
	return object
}
