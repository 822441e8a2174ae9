package wire

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

const (
	// fieldDepth is enough to tell one label or data key from another.
	fieldDepth = 3
	// maxFields keeps a large patch from being recorded twice.
	maxFields = 32
)

// PatchedFields lists the fields that a JSON, merge or strategic patch names, each standing for all below it.
// It returns nil where that may be any field. The list is never empty, as every patch can change managedFields.
func PatchedFields(patch []byte) []pointer.Pointer {
	var (
		operations []struct{ Op, Path, From string }
		merge      map[string]any
		fields     = []pointer.Pointer{"/metadata/managedFields"}
	)
	switch {
	case json.Unmarshal(patch, &merge) == nil:
		fields = appendMerged(fields, nil, merge)
	case json.Unmarshal(patch, &operations) == nil:
		for _, operation := range operations {
			if operation.Op != "test" {
				fields = append(fields, outsideLists(pointer.Pointer(operation.Path)))
			}
			if operation.Op == "move" {
				fields = append(fields, outsideLists(pointer.Pointer(operation.From)))
			}
		}
	default:
		return nil
	}
	slices.Sort(fields)
	// A Secret's stringData is stored as its data.
	isAlias := func(field pointer.Pointer) bool { return field.Within("/stringData") }
	if fields = slices.Compact(fields); len(fields) > maxFields || fields[0] == "" || slices.ContainsFunc(fields, isAlias) {
		return nil
	}
	return fields
}

func appendMerged(fields []pointer.Pointer, at []string, patch map[string]any) []pointer.Pointer {
	for key, value := range patch {
		path := append(slices.Clip(at), key)
		switch below, isMap := value.(map[string]any); {
		case strings.HasPrefix(key, "$"):
			// A strategic directive acts on the map that holds it.
			fields = append(fields, pointer.To(at...))
		case isMap && len(path) < fieldDepth:
			fields = appendMerged(fields, path, below)
		default:
			fields = append(fields, pointer.To(path...))
		}
	}
	return fields
}

// outsideLists cuts a path before any index, since a change to one item moves the others.
func outsideLists(path pointer.Pointer) pointer.Pointer {
	keys := path.Keys()
	for i, key := range keys {
		if _, err := strconv.Atoi(key); err == nil || key == "-" || i == fieldDepth {
			return pointer.To(keys[:i]...)
		}
	}
	return pointer.To(keys...)
}
