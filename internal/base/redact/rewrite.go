package redact

import (
	"reflect"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Field is where a string stands: the name of the nearest struct field, and the string's own type.
type Field struct {
	Name string
	Type reflect.Type
}

// IsEnum reports whether the string has a type of its own, and so is one of the program's constants. A field's path is none.
func (f Field) IsEnum() bool {
	return f.Type != reflect.TypeFor[string]() && f.Type != reflect.TypeFor[pointer.Pointer]()
}

// Rewrite returns a copy of a value in which change has replaced each exported string, the keys of maps included.
// It goes by reflection, so that no new field can be forgotten.
func Rewrite[T any](value T, change func(Field, string) string) T {
	rewrite(reflect.ValueOf(&value).Elem(), "", change)
	return value
}

// rewrite copies whatever the value shares with others before it changes that.
func rewrite(value reflect.Value, name string, change func(Field, string) string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(change(Field{name, value.Type()}, value.String()))
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() {
				rewrite(inner, field.Name, change)
			}
		}
	case reflect.Pointer:
		if !value.IsNil() {
			value.Set(rewritten(value.Elem(), name, change).Addr())
		}
	case reflect.Slice:
		if item := value.Type().Elem().Kind(); value.Len() == 0 || item == reflect.Uint8 || item == reflect.Array {
			return
		}
		value.Set(reflect.AppendSlice(reflect.Zero(value.Type()), value))
		for i := range value.Len() {
			rewrite(value.Index(i), name, change)
		}
	case reflect.Map:
		if value.Len() == 0 {
			return
		}
		copied := reflect.MakeMapWithSize(value.Type(), value.Len())
		for key, item := range value.Seq2() {
			copied.SetMapIndex(rewritten(key, name, change), rewritten(item, name, change))
		}
		value.Set(copied)
	}
}

func rewritten(value reflect.Value, name string, change func(Field, string) string) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	rewrite(copied, name, change)
	return copied
}
