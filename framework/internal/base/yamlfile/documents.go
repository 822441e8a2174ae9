package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// Documents returns the root node of each document in the file that is not empty.
func Documents(path string) ([]*yaml.Node, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return newSource(path).documents(text)
}

// Text returns a file that Documents accepts as plain UTF-8, for another program's parser.
func Text(path string) ([]byte, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	_, err = newSource(path).documents(text)
	return text, err
}

// source is one file while it is being read.
type source struct {
	file string
	// rendered marks what a tool made, in which the tool lets a later key replace an earlier one.
	rendered bool
	anchored map[*yaml.Node]*extent
	aliased  extent
}

func newSource(file string) *source { return &source{file: file, anchored: map[*yaml.Node]*extent{}} }

func (s *source) at(node *yaml.Node) Position { return Position{s.file, node.Line} }

func (s *source) documents(text []byte) ([]*yaml.Node, error) {
	roots, err := parse(text)
	if err != nil {
		return nil, syntaxError(s.file, text, err)
	}
	return roots, s.inspectAll(roots)
}

var (
	startsAsJSON = regexp.MustCompile(`^\s*([\[{][\s\[{]*("|/[/*])|/[/*])`)
	errTooDeep   = errors.New("exceeded max depth")
)

// parse tries JSON first, as the YAML parser refuses some of it. YAML in braces may start the same way.
func parse(text []byte) ([]*yaml.Node, error) {
	if !startsAsJSON.Match(text) {
		return parseYAML(text)
	}
	roots, jsonErr := parseJSON(text)
	if jsonErr == nil || errors.Is(jsonErr, io.ErrUnexpectedEOF) || errors.Is(jsonErr, errTooDeep) {
		return roots, jsonErr
	}
	if roots, err := parseYAML(text); err == nil {
		return roots, nil
	}
	return nil, jsonErr
}

func parseYAML(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			roots = append(roots, document.Content[0])
		}
	}
}
