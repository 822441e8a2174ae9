package wire

import (
	"encoding/json"
	"strings"
)

// OnlyRemoves reports whether a JSON, merge or strategic patch can do nothing but remove.
func OnlyRemoves(patch []byte) bool {
	var operations []struct {
		Op string `json:"op"`
	}
	if json.Unmarshal(patch, &operations) == nil {
		for _, operation := range operations {
			if operation.Op != "remove" && operation.Op != "test" {
				return false
			}
		}
		return true
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(patch, &fields) != nil {
		return false
	}
	for key, value := range fields {
		isPrecondition := key == "resourceVersion" || key == "uid"
		isRemoval := string(value) == "null" || string(value) == "[]" || strings.HasPrefix(key, "$deleteFromPrimitiveList/")
		if !isPrecondition && !isRemoval && (value[0] != '{' || !OnlyRemoves(value)) {
			return false
		}
	}
	return true
}
