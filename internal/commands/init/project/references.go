package project

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// reference is a field that may name another object, such as secretName, or name under issuerRef.
type reference struct {
	name string
	// kind is the one that stands beside it. Without one, the keys that lead to it have to tell.
	kind, keys string
}

var (
	nameKey  = regexp.MustCompile(`^name$|(Name|Ref|Reference)$`)
	lastWord = regexp.MustCompile(`[A-Z][a-z0-9]*$`)
)

func referencesOf(object yamlfile.Object) []reference {
	return referencesIn(object.Object["spec"], "spec")
}

// referencesIn walks a value of an unstructured object, which stands under key.
func referencesIn(value any, key string) (found []reference) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, referencesIn(item, key)...)
		}
	case map[string]any:
		kind, _ := value["kind"].(string)
		for _, child := range slices.Sorted(maps.Keys(value)) {
			if name, isText := value[child].(string); isText && nameKey.MatchString(child) {
				found = append(found, reference{name: name, kind: kind, keys: strings.ToLower(key + " " + child)})
			}
			found = append(found, referencesIn(value[child], child)...)
		}
	}
	return found
}

func (r reference) leadsTo(object yamlfile.Object) bool {
	switch {
	case r.name != object.GetName():
		return false
	case r.kind != "":
		return r.kind == object.GetKind()
	}
	return strings.Contains(r.keys, strings.ToLower(lastWord.FindString(object.GetKind())))
}
