package sample

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type props = apiextensionsv1.JSONSchemaProps

// maxCount bounds what a schema's minItems and minLength can ask for.
const maxCount = 1000

// content is what an object holds beside its identity: what the schema requires, and a spec with something to edit.
func content(root props) *yaml.Node {
	object := mapping()
	for _, name := range slices.Sorted(maps.Keys(root.Properties)) {
		if name != "spec" && (!slices.Contains(root.Required, name) || slices.Contains([]string{"apiVersion", "kind", "metadata"}, name)) {
			continue
		}
		field := root.Properties[name]
		if name == "spec" && len(field.Required) == 0 {
			field.Required = editable(field)
		}
		put(object, name, valueOf(field))
	}
	return object
}

// reference names a field whose made-up value would dangle.
var reference = regexp.MustCompile(`(?i)(name|namespace|ref|class)$`)

// editable picks one optional field. More would only make the operator less likely to accept the sample.
func editable(spec props) []string {
	for _, wanted := range []string{"string", "integer"} {
		for _, name := range slices.Sorted(maps.Keys(spec.Properties)) {
			if field := spec.Properties[name]; field.Type == wanted && field.Pattern == "" && len(field.XValidations) == 0 && !reference.MatchString(name) {
				return []string{name}
			}
		}
	}
	return nil
}

func valueOf(field props) *yaml.Node {
	offered := []*apiextensionsv1.JSON{field.Default, field.Example}
	if len(field.Enum) > 0 {
		offered = append(offered, &field.Enum[0])
	}
	for _, value := range offered {
		var document yaml.Node
		if value != nil && yaml.Unmarshal(value.Raw, &document) == nil && len(document.Content) == 1 {
			return document.Content[0]
		}
	}
	switch {
	case field.Type == "string":
		return text(stringFor(field))
	case field.Type == "boolean":
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "true"}
	case field.Type == "integer" || field.Type == "number" || field.XIntOrString:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(numberFor(field), 'f', -1, 64)}
	case field.Type == "array":
		return listFor(field)
	}
	return objectFor(field)
}

func objectFor(field props) *yaml.Node {
	required := field.Required
	for _, alternatives := range [][]props{field.OneOf, field.AnyOf} {
		if len(alternatives) > 0 {
			required = slices.Concat(required, alternatives[0].Required)
		}
	}
	object := mapping()
	for _, name := range slices.Sorted(maps.Keys(field.Properties)) {
		if slices.Contains(required, name) {
			put(object, name, valueOf(field.Properties[name]))
		}
	}
	if more := field.AdditionalProperties; more != nil && more.Schema != nil {
		for i := range count(field.MinProperties) {
			put(object, "key"+strconv.Itoa(i+1), valueOf(*more.Schema))
		}
	}
	return object
}

func listFor(field props) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	if field.Items != nil && field.Items.Schema != nil {
		for range max(1, count(field.MinItems)) {
			list.Content = append(list.Content, valueOf(*field.Items.Schema))
		}
	}
	return list
}

func numberFor(field props) float64 {
	step := 1.0
	if field.MultipleOf != nil && *field.MultipleOf > 0 {
		step = *field.MultipleOf
	}
	number := step
	if low := field.Minimum; low != nil && number <= *low {
		if number = math.Ceil(*low/step) * step; number == *low && field.ExclusiveMinimum {
			number += step
		}
	}
	if high := field.Maximum; high != nil && number >= *high {
		if number = math.Floor(*high/step) * step; number == *high && field.ExclusiveMaximum {
			number -= step
		}
	}
	return number
}

var formats = map[string]string{
	"date-time": "2020-01-01T00:00:00Z", "date": "2020-01-01", "duration": "1m", "byte": "c2FtcGxl",
	"uri": "https://example.invalid/", "email": "sample@example.invalid", "hostname": "example.invalid",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "cidr": "192.0.2.0/24", "mac": "00:00:5e:00:53:01",
	"uuid": "00000000-0000-4000-8000-000000000000",
}

func stringFor(field props) string {
	if value, known := formats[field.Format]; known {
		return value
	}
	value := "sample"
	value += strings.Repeat("x", max(0, count(field.MinLength)-len(value)))
	if field.MaxLength != nil {
		value = value[:min(len(value), count(field.MaxLength))]
	}
	return matching(field.Pattern, value)
}

func count(bound *int64) int {
	if bound == nil {
		return 0
	}
	return int(min(max(*bound, 0), maxCount))
}
