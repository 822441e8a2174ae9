package fields

import (
	_ "embed"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

//go:embed catalogue.yaml
var catalogueText []byte

// catalogue has realistic values, which no schema gives.
var catalogue = sync.OnceValue(func() (c struct {
	Types []struct {
		Has    []string `json:"has"`
		Values []any    `json:"values"`
	} `json:"types"`
	Texts []struct {
		Names  *regexp.Regexp `json:"names"`
		Values []any          `json:"values"`
	} `json:"texts"`
}) {
	text, err := yaml.YAMLToJSON(catalogueText)
	utilruntime.Must(err)
	utilruntime.Must(json.Unmarshal(text, &c))
	return c
})

// knownValues returns some for one of Kubernetes' own types or a list of them, laid over the sample's. Otherwise it returns nil.
func knownValues(at pointer.Pointer, s schema, current any) (values []any) {
	if s.Type == "array" && s.Items != nil && s.Items.Schema != nil {
		items := knownValues(at.Child("0"), *s.Items.Schema, nil)
		if kept, _ := current.([]any); items != nil {
			return []any{slices.Concat(kept, items), slices.Concat(kept, items[len(items)-1:])}
		}
		return nil
	}
	for _, known := range catalogue().Types {
		if slices.ContainsFunc(known.Has, func(name string) bool { return !has(s, name) }) {
			continue
		}
		for _, value := range known.Values {
			object, _ := overlay(runtime.DeepCopyJSONValue(current), value, s).(map[string]any)
			for _, name := range s.Required {
				if object[name] == nil {
					object[name] = someValue(at.Child(name), s.Properties[name], 0)
				}
			}
			values = append(values, object)
		}
		return values
	}
	return nil
}

func has(s schema, name string) bool {
	_, found := s.Properties[name]
	return found
}

// overlay leaves out the fields that a cut-down copy of a type lacks.
func overlay(base, value any, s schema) any {
	added, isMap := value.(map[string]any)
	if !isMap {
		return runtime.DeepCopyJSONValue(value)
	}
	merged, _ := base.(map[string]any)
	if merged == nil {
		merged = map[string]any{}
	}
	for key, inner := range added {
		if len(s.Properties) == 0 || has(s, key) {
			merged[key] = overlay(merged[key], inner, s.Properties[key])
		}
	}
	return merged
}
