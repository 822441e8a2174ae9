package fields

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// The names of the companions that a copy gets if one of its values refers to them.
const (
	SecretName    = "$(NAME)-referred-secret"
	ConfigMapName = "$(NAME)-referred-config"
	// Key is one that both have.
	Key = "key"
)

// Entries fill the first bucket of a Go map, whose order then differs in seven loops of eight.
const Entries = 8

var words = []string{"alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet"}

// valuesOf returns candidates for a field that is no struct, and how many of them to try.
func valuesOf(at pointer.Pointer, s schema, current any, examples []any) (values []any, wanted int) {
	if name := reference(at); name != "" && s.Type == "string" {
		if current != nil {
			// The sample's companion has the content that the operator needs.
			return nil, 0
		}
		return []any{name}, 1
	}
	wanted = 2
	switch {
	case len(s.Enum) > 0 || s.Type == "boolean":
		values = scalars(at, s)
		wanted = len(values)
	case valueSchema(s) != nil:
		values = slices.Concat([]any{someMap(at, s, current, 0, Entries), someMap(at, s, current, 1, Entries/2)}, examples)
	case s.Type == "array" && s.Items != nil && s.Items.Schema != nil:
		values = slices.Concat(examples[:min(len(examples), 1)], []any{someList(at, s, current, 0, 3), someList(at, s, current, 1, 1)})
	case s.Type == "integer" || s.Type == "number":
		values, wanted = slices.Concat([]any{int64(0)}, Next(current), scalars(at, s), examples), 3
	default:
		// Sizes and versions can often only be raised.
		start := current
		if start == nil && s.Default != nil {
			_ = json.Unmarshal(s.Default.Raw, &start) // The API server has checked it.
		}
		if values = Next(start); len(values) == 1 && len(examples) == 0 {
			values = append(values, Next(values[0])...)
		}
		values = slices.Concat(values, examples, scalars(at, s))
	}
	var distinct []any
	for _, value := range values {
		isKnown := func(other any) bool { return reflect.DeepEqual(other, value) }
		if fits(s, value) && !isKnown(current) && !slices.ContainsFunc(distinct, isKnown) {
			distinct = append(distinct, value)
		}
	}
	return distinct, wanted
}

var lastNumber = regexp.MustCompile(`\d+(\D*)$`)

// Next returns a value's neighbour, such as 2Gi for 1Gi or v1.2.4 for v1.2.3, which keeps to its pattern. It may return none.
func Next(value any) []any {
	switch value := value.(type) {
	case int64:
		return []any{value + 1}
	case string:
		if at := lastNumber.FindStringSubmatchIndex(value); at != nil && !strings.Contains(value, "\n") {
			if number, err := strconv.Atoi(value[at[0]:at[2]]); err == nil {
				return []any{value[:at[0]] + strconv.Itoa(number+1) + value[at[2]:]}
			}
		}
	}
	return nil
}

var (
	secretReference    = regexp.MustCompile(`(?i)secret(s|name|ref|keyref|keyselector)?(/\d+)?(/name)?$`)
	configMapReference = regexp.MustCompile(`(?i)configmap(s|name|ref|keyref)?(/\d+)?(/name)?$`)
)

// reference returns the one right value of a field that names another object, or "".
func reference(at pointer.Pointer) string {
	switch path := string(at); {
	case secretReference.MatchString(path):
		return SecretName
	case configMapReference.MatchString(path):
		return ConfigMapName
	case strings.HasSuffix(path, "/key") && (reference(at[:len(at)-len("/key")]) != ""):
		return Key
	case strings.HasSuffix(strings.ToLower(path), "namespace"):
		return "$(NAMESPACE)"
	}
	return ""
}

// scalars are in the order of how well they suit the field's name.
func scalars(at pointer.Pointer, s schema) (values []any) {
	for _, allowed := range s.Enum {
		var value any
		if json.Unmarshal(allowed.Raw, &value) == nil && value != nil {
			values = append(values, value)
		}
	}
	name := at.Keys()[len(at.Keys())-1]
	switch {
	case len(values) > 0:
		return values
	case s.Type == "boolean":
		return []any{true, false}
	case s.Type == "integer" || s.Type == "number":
		first := int64(2)
		if strings.HasSuffix(strings.ToLower(name), "port") {
			first = 31081
		} else if s.Minimum != nil {
			first = max(first, int64(math.Floor(*s.Minimum))+1)
		}
		return []any{first, first + 1, first + 2, first + 3, int64(1)}
	case s.Type != "string" && !s.XIntOrString:
		return nil
	case s.XIntOrString && s.Pattern == "":
		return []any{int64(1), "50%"}
	}
	for _, hint := range catalogue().Texts {
		if hint.Names.MatchString(name) || s.Format != "" && hint.Names.MatchString(s.Format) {
			values = append(values, hint.Values...)
		}
	}
	if slices.ContainsFunc(values, func(value any) bool { return fits(s, value) }) {
		return values
	}
	for _, word := range words {
		values = append(values, word)
	}
	// One of another shape may suit a pattern.
	for _, hint := range catalogue().Texts {
		values = append(values, hint.Values...)
	}
	return values
}

// fits spares the API server the candidates that it would plainly refuse.
func fits(s schema, value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case int64:
		return (s.Minimum == nil || float64(value) >= *s.Minimum) && (s.Maximum == nil || float64(value) <= *s.Maximum)
	case string:
		matches, _ := regexp.MatchString(s.Pattern, value) // The API server has compiled it.
		return matches && (s.MaxLength == nil || int64(len(value)) <= *s.MaxLength)
	}
	return true
}

func valueSchema(s schema) *schema {
	if s.AdditionalProperties == nil {
		return nil
	}
	return s.AdditionalProperties.Schema
}

// someValue returns the nth of a series of small values that suit a schema, or nil.
func someValue(at pointer.Pointer, s schema, n int) any {
	if known := knownValues(at, s, nil); known != nil {
		return known[n%len(known)]
	}
	switch name := reference(at); {
	case len(at.Keys()) > 2*maxDepth:
		return nil
	case name != "" && s.Type == "string":
		return name
	case valueSchema(s) != nil:
		return someMap(at, s, nil, n, 1)
	case s.Type == "array" && s.Items != nil && s.Items.Schema != nil:
		return someList(at, s, nil, n, 1)
	case s.Type == "object":
		return withRequired(at, s, map[string]any{}, n)
	}
	values := slices.DeleteFunc(scalars(at, s), func(value any) bool { return !fits(s, value) })
	if len(values) == 0 {
		return nil
	}
	return values[n%len(values)]
}

// withRequired adds to an object what its schema requires, and what tells the entries of a list apart.
func withRequired(at pointer.Pointer, s schema, object map[string]any, n int) map[string]any {
	for _, name := range slices.Concat(s.Required, []string{"name", "key", "value"}) {
		if inner, exists := s.Properties[name]; exists && object[name] == nil {
			if value := someValue(at.Child(name), inner, n); value != nil {
				object[name] = value
			}
		}
	}
	return object
}

var holdsLabels = regexp.MustCompile(`(?i)(annotations|labels|selector)$`)

// someMap keeps the sample's entries.
func someMap(at pointer.Pointer, s schema, current any, first, count int) any {
	added := map[string]any{}
	for n := first; n < first+count; n++ {
		key := words[n%len(words)]
		if holdsLabels.MatchString(string(at)) {
			key = "example.com/" + key
		}
		if value := someValue(at.Child(key), *valueSchema(s), n+first); value != nil {
			added[key] = value
		}
	}
	kept, _ := current.(map[string]any)
	maps.Copy(added, kept)
	return added
}

// someList keeps the sample's entries. One of those is the best pattern for more.
func someList(at pointer.Pointer, s schema, current any, first, count int) any {
	kept, _ := current.([]any)
	list := slices.Clone(kept)
	for n := first; n < first+count && (s.MaxItems == nil || int64(len(list)) < *s.MaxItems); n++ {
		item := someValue(at.Child("0"), *s.Items.Schema, n)
		if len(kept) > 0 {
			item = renamed(kept[0], n, item)
		}
		if item != nil && !slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(other, item) }) {
			list = append(list, item)
		}
	}
	return list
}

func renamed(item any, n int, otherwise any) any {
	if text, isText := item.(string); isText {
		return words[n%len(words)] + "-" + text
	}
	like, _ := runtime.DeepCopyJSONValue(item).(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(like)) {
		if name, isText := like[key].(string); isText && (key == "name" || key == "groupName") {
			like[key] = fmt.Sprint(name, "-", n+2)
			return like
		}
	}
	return otherwise
}
