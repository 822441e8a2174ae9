package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// jsonError is a mistake in JSON, with its line.
type jsonError struct {
	error
	line int
}

func (e jsonError) Unwrap() error { return e.error }

// jsonReader turns JSON into the nodes that YAML gives, so that all else is done once.
type jsonReader struct {
	*json.Decoder
	text []byte
	// line is that of the offset counted.
	line, counted int
}

func newJSONReader(text []byte) *jsonReader {
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	r.UseNumber()
	return r
}

// parseJSON reads one value after another, as jq prints them.
func parseJSON(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for r := newJSONReader(text); r.advance() < len(text); {
		root, err := r.value(1)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, jsonError{err, r.line}
		}
		if !isNull(root) {
			roots = append(roots, root)
		}
	}
	return roots, nil
}

// advance moves line to the next token, and returns its offset.
func (r *jsonReader) advance() int {
	rest := bytes.TrimLeft(r.text[r.InputOffset():], " \t\n")
	if len(rest) > 1 && (rest[0] == ',' || rest[0] == ':') {
		rest = bytes.TrimLeft(rest[1:], " \t\n")
	}
	next := len(r.text) - len(rest)
	if len(rest) > 0 && next > r.counted {
		r.line, r.counted = r.line+countLines(r.text[r.counted:next]), next
	}
	return next
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	if r.advance(); depth > maxDepth {
		return nil, errTooDeep
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case string:
		node.Tag, node.Value, node.Style = "!!str", token, yaml.DoubleQuotedStyle
	case json.Number:
		node.Value = token.String()
	case bool:
		node.Tag, node.Value = "!!bool", strconv.FormatBool(token)
	case nil:
		node.Tag, node.Value = "!!null", "null"
	case json.Delim:
		if node.Kind = yaml.SequenceNode; token == '{' {
			node.Kind = yaml.MappingNode
		}
		return node, r.fill(node, depth)
	}
	return node, nil
}

func (r *jsonReader) fill(parent *yaml.Node, depth int) error {
	for r.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	r.advance()
	_, err := r.Token()
	return err
}
