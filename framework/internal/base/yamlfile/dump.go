package yamlfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
)

// cutList is the text of a list, cut where its items start and end.
type cutList struct {
	// frame is the list with no items, and keyLine the line in it of the key `items`.
	frame   []byte
	keyLine int
	items   []piece
}

type piece struct {
	text []byte
	line int
}

// objectsByItem reads a dump on all cores, with the nodes of a few items in memory at a time: those of all take
// twenty times its size. It gives up on anything unusual or wrong, and leaves that to a reading of the whole.
func objectsByItem(file string, text []byte) ([]Object, bool) {
	cut, read := cutYAML, parseYAML
	if startsAsJSON.Match(text) {
		cut, read = cutJSON, parseJSON
	}
	// rootOf takes a part that stands at that depth in the whole. An anchor may be meant for another part.
	rootOf := func(part []byte, depth int) (*yaml.Node, bool) {
		roots, err := read(part)
		if err != nil || len(roots) != 1 {
			return nil, false
		}
		s := newSource(file)
		_, err = s.inspect(roots[0], depth)
		return roots[0], err == nil && len(s.anchored) == 0
	}

	list := cut(text)
	if len(list.items) == 0 {
		return nil, false
	}
	frame, ok := rootOf(list.frame, 1)
	if !ok || !list.isKeyOf(frame) {
		return nil, false
	}
	_, implied, isList := openList(frame)
	if !isList {
		return nil, false
	}

	found := make([][]Object, len(list.items))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(list.items) && failed.Err() == nil; i++ {
		group.Go(func() (err error) {
			node, ok := rootOf(list.items[i].text, 3)
			if !ok {
				return errors.ErrUnsupported
			}
			// In YAML a piece is a list of its one item.
			nodes := []*yaml.Node{node}
			if bytes.HasPrefix(list.items[i].text, []byte("- ")) {
				nodes = node.Content
			}
			found[i], err = newSource(file).objectsIn(nodes, implied)
			for n := range found[i] {
				found[i][n].Position.Line += list.items[i].line - 1
			}
			return err
		})
	}
	if group.Wait() != nil {
		return nil, false
	}
	return slices.Concat(found...), true
}

// isKeyOf reports whether the cut was at the root's own key, not inside a quoted text.
func (l cutList) isKeyOf(frame *yaml.Node) bool {
	return frame.Style == 0 && slices.ContainsFunc(entries(frame), func(each entry) bool { return each.key.Value == "items" && each.key.Line == l.keyLine })
}

// cutYAML cuts at the dashes in the first column, as kubectl prints them.
// A dash inside quotes or brackets leaves a piece that does not parse.
func cutYAML(text []byte) cutList {
	// The parser counts lines by these too.
	for _, lineBreak := range []string{"\u0085", "\u2028", "\u2029"} {
		if bytes.Contains(text, []byte(lineBreak)) {
			return cutList{}
		}
	}
	before, rest, found := bytes.Cut(text, []byte("\nitems:\n- "))
	if !found {
		return cutList{}
	}
	rest = text[len(text)-len(rest)-len("- "):]
	list := cutList{keyLine: countLines(before) + 2}
	for line := list.keyLine + 1; bytes.HasPrefix(rest, []byte("- ")); {
		length := 0
		for content := range bytes.Lines(rest) {
			if length > 0 && content[0] != ' ' && content[0] != '\n' {
				break
			}
			length += len(content)
		}
		list.items = append(list.items, piece{rest[:length], line})
		line, rest = line+countLines(rest[:length]), rest[length:]
	}
	list.frame = slices.Concat(before, []byte("\nitems: []\n"), rest)
	return list
}

func cutJSON(text []byte) cutList {
	r := newJSONReader(text)
	if token, _ := r.Token(); token != json.Delim('{') {
		return cutList{}
	}
	var list cutList
	var raw json.RawMessage
	for {
		r.advance()
		list.keyLine = r.line
		if key, err := r.Token(); key == "items" {
			break
		} else if err != nil || r.Decode(&raw) != nil {
			return cutList{}
		}
	}
	if token, _ := r.Token(); token != json.Delim('[') {
		return cutList{}
	}
	opened := r.InputOffset()
	for r.More() {
		start := r.advance()
		if r.Decode(&raw) != nil {
			return cutList{}
		}
		list.items = append(list.items, piece{text[start:r.InputOffset()], r.line})
	}
	list.frame = slices.Concat(text[:opened], text[r.InputOffset():])
	return list
}
