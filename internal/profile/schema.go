package profile

import (
	"encoding"
	"encoding/json"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Schema returns the profile's JSON Schema. Its shape comes from the types that the loader fills, and its words from keys.go.
func Schema() ([]byte, error) {
	definitions := definitions{}
	root := definitions.object(reflect.TypeFor[spec](), nil)
	root.Draft, root.Title, root.Definitions = "http://json-schema.org/draft-07/schema#", "handsoff profile", definitions
	root.Patterned = map[string]*jsonSchema{yamlfile.IgnoredKey.String(): {Description: "Not read: a place for anchors, or for an editor's schema."}}
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

type jsonSchema struct {
	Draft       string                 `json:"$schema,omitempty"`
	Ref         string                 `json:"$ref,omitempty"`
	Title       string                 `json:"title,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        string                 `json:"type,omitempty"`
	Enum        []string               `json:"enum,omitempty"`
	Pattern     string                 `json:"pattern,omitempty"`
	Minimum     int                    `json:"minimum,omitempty"`
	MinItems    int                    `json:"minItems,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	AnyOf       []*jsonSchema          `json:"anyOf,omitempty"`
	OneOf       []*jsonSchema          `json:"oneOf,omitempty"`
	Not         *jsonSchema            `json:"not,omitempty"`
	Required    []string               `json:"required,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Patterned   map[string]*jsonSchema `json:"patternProperties,omitempty"`
	// Others is false, or the schema of a map's values.
	Others      any         `json:"additionalProperties,omitempty"`
	Definitions definitions `json:"definitions,omitempty"`
}

func typed(name string) *jsonSchema { return &jsonSchema{Type: name} }

// either flattens its choices, so that an editor has one list to offer.
func either(choices ...*jsonSchema) *jsonSchema {
	all := &jsonSchema{}
	for _, choice := range choices {
		if len(choice.AnyOf) > 0 {
			all.AnyOf = append(all.AnyOf, choice.AnyOf...)
		} else {
			all.AnyOf = append(all.AnyOf, choice)
		}
	}
	return all
}

// units has the types that read their own text.
var units = map[reflect.Type]*jsonSchema{
	reflect.TypeFor[policy.Bytes]():    either(&jsonSchema{Type: "string", Pattern: policy.BytesPattern}, &jsonSchema{Type: "integer", Minimum: 1}),
	reflect.TypeFor[policy.Duration](): {Type: "string", Pattern: policy.DurationPattern},
	reflect.TypeFor[pointer.Pointer](): {Type: "string", Pattern: "^/."},
	reflect.TypeFor[yaml.Node]():       {},
}

// definitions holds the parts that are referred to by name.
type definitions map[string]*jsonSchema

func (d definitions) refer(name string, define func() *jsonSchema) *jsonSchema {
	if _, begun := d[name]; !begun {
		// A filter holds filters.
		d[name] = nil
		d[name] = define()
	}
	return &jsonSchema{Ref: "#/definitions/" + name}
}

// text is any single value, since the loader takes it as it was typed.
func (d definitions) text() *jsonSchema {
	return d.refer("text", func() *jsonSchema { return either(typed("string"), typed("number"), typed("boolean")) })
}

// of follows the cases of yamlfile.Decode.
func (d definitions) of(t reflect.Type, about key) *jsonSchema {
	if unit, ok := units[t]; ok {
		return unit
	}
	switch {
	case t.Kind() == reflect.Pointer:
		return d.of(t.Elem(), about)
	case t.Kind() == reflect.String && about.oneOf != nil:
		return &jsonSchema{Enum: about.oneOf}
	case t.Kind() == reflect.String && about.pattern != "":
		return either(&jsonSchema{Type: "string", Pattern: about.pattern}, typed("number"))
	case t.Kind() == reflect.String, implements[encoding.TextUnmarshaler](t):
		return d.text()
	case t.Kind() == reflect.Bool:
		return typed("boolean")
	case t.Kind() == reflect.Slice:
		return d.list(t.Elem(), about)
	case t.Kind() == reflect.Map, t.Kind() == reflect.Struct:
		return d.mapping(t, about)
	}
	return &jsonSchema{Type: "integer", Minimum: about.minimum}
}

// list lets one single value stand for a list of it.
func (d definitions) list(item reflect.Type, about key) *jsonSchema {
	list := &jsonSchema{Type: "array", Items: d.of(item, about)}
	if about.required {
		list.MinItems = 1
	}
	switch {
	case item.Kind() == reflect.String:
		return either(list, list.Items)
	case implements[yamlfile.Shorthand](item):
		return either(list, d.text())
	}
	return list
}

func (d definitions) mapping(t reflect.Type, about key) *jsonSchema {
	var mapping *jsonSchema
	switch {
	case t.Kind() == reflect.Map:
		mapping = &jsonSchema{Type: "object", Others: orNull(d.of(t.Elem(), key{}))}
	case about.within != nil:
		mapping = d.object(t, about.within)
		if about.partial {
			mapping.OneOf = nil
		}
	default:
		mapping = d.refer(t.String(), func() *jsonSchema { return d.object(t, nil) })
	}
	if implements[yamlfile.Shorthand](t) {
		return either(mapping, &jsonSchema{Type: "string", Pattern: about.pattern})
	}
	return mapping
}

func (d definitions) object(t reflect.Type, own map[string]key) *jsonSchema {
	object := &jsonSchema{Type: "object", Properties: map[string]*jsonSchema{}, Others: false}
	for _, field := range yamlfile.Fields(t) {
		about, replaced := own[field.Key]
		if !replaced {
			about = keys[keyName(t, field)]
		}
		if about.absent {
			continue
		}
		property := either(d.of(field.Type, about))
		if about.required {
			object.Required = append(object.Required, field.Key)
		} else {
			property = orNull(property)
		}
		property.Description = about.says
		object.Properties[field.Key] = property
	}
	if t == reflect.TypeFor[operatorSpec]() {
		object.OneOf = waysToRun()
	}
	return object
}

// waysToRun are one source of manifests, with or without a command, and a command alone.
func waysToRun() []*jsonSchema {
	var shipped []*jsonSchema
	for _, source := range sources {
		shipped = append(shipped, &jsonSchema{Required: []string{source}})
	}
	return append(shipped, &jsonSchema{Required: []string{"command"}, Not: either(shipped...)})
}

// orNull allows a key with nothing after it, as is left when its lines are commented out.
func orNull(s *jsonSchema) *jsonSchema { return either(s, typed("null")) }

// keyName names a field by the type that declares it, which may be embedded in t.
func keyName(t reflect.Type, field yamlfile.Field) string {
	for _, i := range field.Index[:len(field.Index)-1] {
		t = t.Field(i).Type
	}
	return t.Name() + "." + field.Key
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}
