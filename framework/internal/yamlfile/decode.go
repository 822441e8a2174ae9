package yamlfile

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Shorthand is a struct or a map that may also be written as one scalar.
type Shorthand interface {
	FromScalar(text string) error
}

// Positions locates decoded values by paths such as "watches[0].filter".
type Positions struct {
	file  string
	lines map[string]int
}

// At returns the position of the value at path, or of its nearest parent that the file has.
func (p Positions) At(path string) Position {
	for path != "" {
		if line, ok := p.lines[path]; ok {
			return Position{p.file, line}
		}
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return Position{p.file, p.lines[""]}
}

// Has reports whether the file sets the value at path.
func (p Positions) Has(path string) bool {
	_, ok := p.lines[path]
	return ok
}

// Decode fills a struct by its json tags. It differs from yaml's own strict mode
// in that it suggests a key for a misspelt one and remembers where values stood.
func Decode[T any](file string, root *yaml.Node, into *T) (Positions, error) {
	positions := Positions{file: file, lines: map[string]int{"": root.Line}}
	// yaml refuses anchors that contain themselves or expand without bound.
	var expanded any
	if err := root.Decode(&expanded); err != nil {
		return positions, Position{file, root.Line}.Errorf("%s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return positions, positions.decode(root, reflect.ValueOf(into).Elem(), "")
}

func (p Positions) decode(node *yaml.Node, into reflect.Value, path string) error {
	node = resolve(node)
	if isNull(node) {
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}

	switch target := into.Addr().Interface().(type) {
	case *yaml.Node:
		*target = *node
		return nil
	case encoding.TextUnmarshaler:
		if node.Kind != yaml.ScalarNode {
			return p.wrongShape(node, path, "a single value")
		}
		return p.blame(node, path, target.UnmarshalText([]byte(node.Value)))
	case Shorthand:
		if node.Kind == yaml.ScalarNode {
			return p.blame(node, path, target.FromScalar(node.Value))
		}
	}

	switch into.Kind() {
	case reflect.Struct, reflect.Map:
		return p.decodeMapping(node, into, path)
	case reflect.Slice:
		return p.decodeList(node, into, path)
	case reflect.String:
		if node.Kind != yaml.ScalarNode {
			return p.wrongShape(node, path, "a single value")
		}
		into.SetString(node.Value)
	case reflect.Bool:
		if node.Decode(into.Addr().Interface()) != nil {
			return p.wrongShape(node, path, "true or false")
		}
	default:
		if node.ShortTag() != "!!int" || node.Decode(into.Addr().Interface()) != nil {
			return p.wrongShape(node, path, "a whole number")
		}
	}
	return nil
}

func (p Positions) decodeList(node *yaml.Node, into reflect.Value, path string) error {
	items := node.Content
	switch node.Kind {
	case yaml.ScalarNode:
		items = []*yaml.Node{node}
	case yaml.MappingNode:
		return p.wrongShape(node, path, `a list, each item starting with "- "`)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		p.lines[itemPath] = item.Line
		if err := p.decode(item, into.Index(i), itemPath); err != nil {
			return err
		}
	}
	return nil
}

func (p Positions) decodeMapping(node *yaml.Node, into reflect.Value, path string) error {
	if node.Kind != yaml.MappingNode {
		return p.wrongShape(node, path, "a mapping of keys to values")
	}
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for _, pair := range pairs(node) {
		key, value := pair[0], pair[1]
		keyPath := strings.TrimPrefix(path+"."+key.Value, ".")
		p.lines[keyPath] = key.Line

		if into.Kind() == reflect.Map {
			element := reflect.New(into.Type().Elem()).Elem()
			if err := p.decode(value, element, keyPath); err != nil {
				return err
			}
			into.SetMapIndex(reflect.ValueOf(key.Value), element)
			continue
		}
		names, indexes := fieldsOf(into.Type())
		i := slices.Index(names, key.Value)
		if i < 0 {
			return p.blame(key, path, fmt.Errorf("unknown key %q; %s", key.Value, Suggest(key.Value, names)))
		}
		if err := p.decode(value, into.FieldByIndex(indexes[i]), keyPath); err != nil {
			return err
		}
	}
	return nil
}

// pairs lists a mapping's keys and values, merged ones first so that its own win.
func pairs(node *yaml.Node) [][2]*yaml.Node {
	var merged, own [][2]*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], resolve(node.Content[i+1])
		switch {
		case key.ShortTag() != "!!merge":
			own = append(own, [2]*yaml.Node{key, value})
		case value.Kind == yaml.SequenceNode:
			for _, source := range slices.Backward(value.Content) {
				merged = append(merged, pairs(resolve(source))...)
			}
		default:
			merged = append(merged, pairs(value)...)
		}
	}
	return append(merged, own...)
}

func fieldsOf(t reflect.Type) (names []string, indexes [][]int) {
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names, indexes = append(names, name), append(indexes, field.Index)
		}
	}
	return names, indexes
}

func (p Positions) wrongShape(node *yaml.Node, path, want string) error {
	got := fmt.Sprintf("%q", node.Value)
	switch node.Kind {
	case yaml.MappingNode:
		got = "a mapping"
	case yaml.SequenceNode:
		got = "a list"
	}
	return p.blame(node, path, fmt.Errorf("expected %s, found %s", want, got))
}

func (p Positions) blame(node *yaml.Node, path string, err error) error {
	if err == nil {
		return nil
	}
	if path != "" {
		path += ": "
	}
	return Position{p.file, node.Line}.Errorf("%s%v", path, err)
}
