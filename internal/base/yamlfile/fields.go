package yamlfile

import (
	"reflect"
	"strings"
)

// Field is a struct's field that a file can set.
type Field struct {
	reflect.StructField
	Key string
}

// Fields lists what Decode fills in a struct, embedded ones included. Any other type has none.
func Fields(t reflect.Type) []Field {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var fields []Field
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			fields = append(fields, Field{field, key})
		}
	}
	return fields
}

func fieldFor(t reflect.Type, key string) (Field, bool) {
	for _, field := range Fields(t) {
		if field.Key == key {
			return field, true
		}
	}
	return Field{}, false
}

func keysOf(fields []Field) []string {
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = field.Key
	}
	return keys
}
