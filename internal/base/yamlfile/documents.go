package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Documents returns the root node of each document in the file that is not empty.
func Documents(path string) ([]*yaml.Node, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return (&source{file: path}).yamlDocuments(text)
}

// Text returns a file that Documents accepts as plain UTF-8, for another program's parser.
func Text(path string) ([]byte, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	_, err = (&source{file: path}).yamlDocuments(text)
	return text, err
}

// source is one file while it is being read.
type source struct {
	file string
	// rendered marks what a tool made, in which the tool lets a later key replace an earlier one.
	rendered bool
	// These count what its aliases have added so far.
	aliasedValues, aliasedBytes int
}

func (s *source) at(node *yaml.Node) Position { return Position{s.file, node.Line} }

// quotedWord is cut short in the parser's errors, since a password that starts with * is taken for an alias.
var quotedWord = regexp.MustCompile(`'([\w-]{2})[\w-]{4,}'`)

func (s *source) yamlDocuments(text []byte) (roots []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			cause := quotedWord.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "'$1...'")
			return nil, Position{File: s.file}.Errorf("not valid YAML: %s", cause)
		}
		root := document.Content[0]
		if err := s.check(root, 1, nil); err != nil {
			return nil, err
		}
		if !isNull(root) {
			roots = append(roots, root)
		}
	}
}

// jsonDocuments reads one value after another, as jq prints them. Its nodes have no lines.
func (s *source) jsonDocuments(text []byte) (roots []*yaml.Node, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			at := Position{File: s.file}
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				at.Line = 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
			}
			return nil, at.Errorf("not valid JSON: %v", err)
		}
		root := jsonNodes{}.of(document)
		if err := s.check(root, 1, nil); err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
}

// jsonNodes has one node for each string, since a dump repeats most of them in every item.
type jsonNodes map[string]*yaml.Node

// of converts a value, and uses it up. A number keeps its text, so the label 1.10 stays that.
func (known jsonNodes) of(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, known.of(key), known.of(value[key]))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for i, item := range value {
			node.Content, value[i] = append(node.Content, known.of(item)), nil
		}
		return node
	case string:
		if known[value] == nil {
			known[value] = &yaml.Node{Kind: yaml.ScalarNode, Value: value, Style: yaml.DoubleQuotedStyle}
		}
		return known[value]
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
}
