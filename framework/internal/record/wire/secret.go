package wire

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/redact"
)

// SecretValues returns the data in a body that holds a Secret, or any kind of patch for one.
func SecretValues(body []byte) []string {
	var object map[string]any
	if envelope, ok := unwrap(body); ok {
		var secret corev1.Secret
		_ = secret.Unmarshal(envelope.Raw)                                       // What cannot be read, the API server refuses.
		object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(&secret) // Any Secret can be converted.
		return redact.ValuesOf(object)
	}
	unmarshalText(body, &object)
	if object != nil {
		return redact.ValuesOf(object)
	}

	var operations []struct {
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	unmarshalText(body, &operations)
	var values []string
	for _, operation := range operations {
		values = append(values, redact.ValuesOf(placed(operation.Value, pointer.Pointer(operation.Path).Keys()))...)
	}
	return values
}

// placed returns an object that holds only the value, under those keys.
func placed(value any, keys []string) map[string]any {
	for i := len(keys) - 1; i >= 0; i-- {
		value = map[string]any{keys[i]: value}
	}
	object, _ := value.(map[string]any)
	return object
}
