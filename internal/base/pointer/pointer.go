// Package pointer reads and writes unstructured objects by JSON pointer (RFC 6901).
package pointer

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
)

// Pointer is a path such as /spec/containers/0/image.
type Pointer string

// UnmarshalText accepts only a pointer to a field.
func (p *Pointer) UnmarshalText(text []byte) error {
	if len(text) < 2 || text[0] != '/' {
		return fmt.Errorf("%q is not a JSON pointer; write it like /spec/replicas", text)
	}
	if To(Pointer(text).Keys()...) != Pointer(text) {
		return fmt.Errorf("%q is not a JSON pointer; within a key, write ~1 for / and ~0 for ~", text)
	}
	*p = Pointer(text)
	return nil
}

// To returns the pointer to the given keys.
func To(keys ...string) Pointer { return Pointer("").Child(keys...) }

// Dotted returns the pointer to a field as a field selector names it, such as spec.nodeName.
func Dotted(path string) Pointer { return To(strings.Split(path, ".")...) }

// Child extends the pointer by the given keys.
func (p Pointer) Child(keys ...string) Pointer {
	for _, key := range keys {
		p += Pointer("/" + jsonpointer.Escape(key))
	}
	return p
}

// Keys returns the pointer's steps.
func (p Pointer) Keys() []string {
	keys := strings.Split(string(p), "/")[1:]
	for i, key := range keys {
		keys[i] = jsonpointer.Unescape(key)
	}
	return keys
}

// Kubectl writes it as Kubernetes' own messages do: spec.containers[0].image, or data[nginx.conf].
func (p Pointer) Kubectl() string {
	var text strings.Builder
	for _, key := range p.Keys() {
		if plainKey.MatchString(key) {
			text.WriteString("." + key)
		} else {
			text.WriteString("[" + key + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

var plainKey = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// Within reports whether p is parent, or lies below it.
func (p Pointer) Within(parent Pointer) bool {
	return strings.HasPrefix(string(p), string(parent)) && (len(p) == len(parent) || p[len(parent)] == '/')
}

// Get returns the value that p points to.
func (p Pointer) Get(object map[string]any) (any, bool) {
	var value any = object
	for _, key := range p.Keys() {
		if value = step(value, key); value == nil {
			return nil, false
		}
	}
	return value, true
}

// Set stores a value, and makes missing maps on the way. It reports false where
// the object's shape leaves no place for it.
func (p Pointer) Set(object map[string]any, value any) bool {
	keys := p.Keys()
	var parent any = object
	for _, key := range keys[:len(keys)-1] {
		if step(parent, key) == nil && !put(parent, key, map[string]any{}) {
			return false
		}
		parent = step(parent, key)
	}
	return put(parent, keys[len(keys)-1], value)
}

// Remove deletes the key of a map that p points to, if it is there.
func (p Pointer) Remove(object map[string]any) {
	keys := p.Keys()
	parent, _ := To(keys[:len(keys)-1]...).Get(object)
	if fields, ok := parent.(map[string]any); ok {
		delete(fields, keys[len(keys)-1])
	}
}

// Leaves yields every scalar below p in the object, in a stable order.
func (p Pointer) Leaves(object map[string]any) iter.Seq2[Pointer, any] {
	return func(yield func(Pointer, any) bool) {
		if value, ok := p.Get(object); ok {
			walk(p, value, yield)
		}
	}
}

func walk(at Pointer, value any, yield func(Pointer, any) bool) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if !walk(at.Child(key), value[key], yield) {
				return false
			}
		}
		return true
	case []any:
		for i, item := range value {
			if !walk(at.Child(strconv.Itoa(i)), item, yield) {
				return false
			}
		}
		return true
	}
	return yield(at, value)
}

// index takes a number in its one spelling, so that two pointers to one item are equal.
func index(list []any, key string) (int, bool) {
	i, err := strconv.Atoi(key)
	return i, err == nil && i >= 0 && i < len(list) && key == strconv.Itoa(i)
}

func step(parent any, key string) any {
	switch parent := parent.(type) {
	case map[string]any:
		return parent[key]
	case []any:
		if i, ok := index(parent, key); ok {
			return parent[i]
		}
	}
	return nil
}

func put(parent any, key string, value any) bool {
	switch parent := parent.(type) {
	case map[string]any:
		parent[key] = value
		return true
	case []any:
		if i, ok := index(parent, key); ok {
			parent[i] = value
			return true
		}
	}
	return false
}
