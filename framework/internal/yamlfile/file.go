// Package yamlfile reads the files that users write, and words their mistakes
// with a file, a line and a cause.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Position is a place in a user's file. Line is 0 for the file as a whole.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an Error at this position.
func (p Position) Errorf(format string, args ...any) error {
	return &Error{Position: p, Cause: fmt.Sprintf(format, args...)}
}

// Error is a mistake in a user's file.
type Error struct {
	Position Position
	Cause    string
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Cause }

// IsError reports whether err blames a user's file.
func IsError(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// Documents returns the root node of each document in the file that is not empty.
func Documents(path string) ([]*yaml.Node, error) {
	text, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, Position{File: path}.Errorf("%v", pathErr.Err)
	} else if err != nil {
		return nil, err
	}
	return documentsIn(path, text)
}

func documentsIn(path string, text []byte) ([]*yaml.Node, error) {
	if line := tableBorderLine(text); line > 0 {
		return nil, Position{path, line}.Errorf(
			`the lines carry " | |", as text copied from a web page does, and such a copy loses its indentation; save the raw file instead`)
	}

	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, syntaxError(path, text, err)
		}
		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			root := document.Content[0]
			if err := refuseDuplicateKeys(path, root); err != nil {
				return nil, err
			}
			roots = append(roots, root)
		}
	}
}

// tableBorderLine returns the first line with a table's border, if most lines have one.
func tableBorderLine(text []byte) int {
	first, bordered, total := 0, 0, 0
	for line := range bytes.Lines(text) {
		total++
		line = bytes.TrimSpace(line)
		if bytes.HasPrefix(line, []byte("| |")) || bytes.HasSuffix(line, []byte("| |")) {
			if bordered++; first == 0 {
				first = total
			}
		}
	}
	if bordered*2 <= total {
		return 0
	}
	return first
}

var parserMessage = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func syntaxError(path string, text []byte, err error) error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return Position{File: path}.Errorf("%v", err)
	}
	line, _ := strconv.Atoi(parts[1])
	// The parser may name the line before the one that is wrong, and for the first it names none.
	for i, content := range strings.Split(string(text), "\n") {
		switch at := (Position{path, i + 1}); {
		case i+1 < line-1 || i > line:
		case strings.HasPrefix(strings.TrimLeft(content, " "), "\t"):
			return at.Errorf("this line is indented with a tab; YAML needs spaces")
		case strings.Contains(content, "\u00a0"):
			return at.Errorf("this line has a no-break space, as text copied from a web page may; YAML needs a plain one")
		case strings.HasPrefix(content, "```"):
			return at.Errorf("this line is a Markdown fence, not YAML; remove it")
		}
	}
	return Position{path, line}.Errorf("not valid YAML: %s", parts[2])
}

func refuseDuplicateKeys(path string, node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		seen := map[string]int{}
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			if first, twice := seen[key.Value]; twice {
				return Position{path, key.Line}.Errorf(
					"key %q is already set on line %d; check for lost indentation or a missing ---", key.Value, first)
			}
			seen[key.Value] = key.Line
		}
	}
	for _, child := range node.Content {
		if err := refuseDuplicateKeys(path, child); err != nil {
			return err
		}
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
