package yamlfile

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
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
// The root must come from Documents.
func Decode[T any](file string, root *yaml.Node, into *T) (Positions, error) {
	positions := Positions{file: file, lines: map[string]int{"": root.Line}}
	return positions, positions.decode(root, reflect.ValueOf(into).Elem(), "")
}

func (p Positions) decode(node *yaml.Node, into reflect.Value, path string) error {
	node = resolve(node)
	if len(p.lines) > maxSettings {
		return Position{p.file, node.Line}.Errorf("the file has more than %s settings, which is the limit", humanize.Comma(maxSettings))
	}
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
		// YAML would read 010 as eight.
		number, err := strconv.ParseInt(node.Value, 10, 64)
		if err != nil {
			return p.wrongShape(node, path, "a whole number")
		} else if node.ShortTag() == "!!str" {
			return p.wrongShape(node, path, "a whole number with no quotes")
		}
		into.SetInt(number)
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
	all := entries(node)
	for n, each := range all {
		key, value := each.key, each.value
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
		field, known := fieldFor(into.Type(), key.Value)
		switch {
		case known:
			if err := p.decode(value, into.FieldByIndex(field.Index), keyPath); err != nil {
				return err
			}
		case path != "" || !IgnoredKey.MatchString(key.Value):
			return p.blame(key, path, unknownKey(into.Type(), key, all[:n]))
		}
	}
	return nil
}

// IgnoredKey matches the keys at the top of a file that are for others: a place for anchors, and an editor's schema.
var IgnoredKey = regexp.MustCompile(`^(x-|\$schema$)`)

// unknownKey tells a key that has slipped out of the one above it from one that is misspelt.
func unknownKey(parent reflect.Type, key *yaml.Node, earlier []entry) error {
	keys := keysOf(Fields(parent))
	if len(earlier) > 0 {
		above := earlier[len(earlier)-1]
		if field, known := fieldFor(parent, above.key.Value); known {
			inner := field.Type
			for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
				inner = inner.Elem()
			}
			if _, fits := fieldFor(inner, key.Value); fits || inner.Kind() == reflect.Map && (isBlank(above.value) || Nearest(key.Value, keys) == "") {
				return lostIndentation(key, above.key)
			}
		}
	}
	return fmt.Errorf("unknown key %q; %s", key.Value, Suggest(key.Value, keys))
}

func (p Positions) wrongShape(node *yaml.Node, path, want string) error {
	got := fmt.Sprintf("%.40q", node.Value)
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
