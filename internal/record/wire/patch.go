package wire

import (
	"encoding/json"
	"slices"
	"strings"
)

// OnlyRemoves reports whether a JSON, merge or strategic patch can do nothing but remove.
func OnlyRemoves(patch []byte) bool {
	var parsed any
	if json.Unmarshal(patch, &parsed) != nil {
		return false
	}
	switch parsed := parsed.(type) {
	case []any:
		return !slices.ContainsFunc(parsed, func(item any) bool {
			operation, _ := item.(map[string]any)
			return operation["op"] != "remove" && operation["op"] != "test"
		})
	case map[string]any:
		// Only here are these two preconditions. Anywhere else they are data.
		metadata, _ := parsed["metadata"].(map[string]any)
		delete(metadata, "resourceVersion")
		delete(metadata, "uid")
		return mergesOnlyRemovals(parsed)
	}
	return false
}

func mergesOnlyRemovals(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case []any:
		return len(value) == 0
	case map[string]any:
		for key, field := range value {
			// client-go sends the order of what is left along with a removal from a list.
			isDirective := strings.HasPrefix(key, "$deleteFromPrimitiveList/") || strings.HasPrefix(key, "$setElementOrder/")
			if !isDirective && !mergesOnlyRemovals(field) {
				return false
			}
		}
		return true
	}
	return false
}

// OnlyMetadata reports whether an object has nothing but its type and its metadata.
func OnlyMetadata(body []byte) bool {
	var fields map[string]json.RawMessage
	unmarshalText(body, &fields)
	for name, value := range fields {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata"}, name) && string(value) != "{}" && string(value) != "null" {
			return false
		}
	}
	return len(fields) > 0
}
