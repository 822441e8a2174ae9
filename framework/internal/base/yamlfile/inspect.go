package yamlfile

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
)

// extent is how large a node is with its aliases expanded.
type extent struct{ values, bytes, depth int }

// inspectAll refuses what parses but has no single meaning, or is past a limit. It expands nothing,
// so it takes no longer than the file is long. After it, any walk of the nodes ends.
func (s *source) inspectAll(roots []*yaml.Node) error {
	for _, root := range roots {
		if _, err := s.inspect(root, 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) inspect(node *yaml.Node, depth int) (extent, error) {
	if node.Kind == yaml.AliasNode {
		return s.inspectAlias(node, depth)
	}
	if depth > maxDepth {
		return extent{}, tooDeep(s.at(node))
	}
	if node.Anchor != "" {
		s.anchored[node] = nil
	}
	total := extent{values: 1, bytes: len(node.Value), depth: 1}
	for _, child := range node.Content {
		part, err := s.inspect(child, depth+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{total.values + part.values, total.bytes + part.bytes, max(total.depth, part.depth+1)}
	}
	if node.Anchor != "" {
		s.anchored[node] = new(total)
	}
	return total, s.inspectKeys(node)
}

func (s *source) inspectAlias(alias *yaml.Node, depth int) (extent, error) {
	target, seen := s.anchored[alias.Alias]
	if !seen {
		// Its anchor is on an empty document.
		return s.inspect(alias.Alias, depth)
	}
	at := s.at(alias)
	if target == nil {
		return extent{}, at.Errorf("this alias stands inside its own anchor, so it would never end")
	}
	s.aliased.values += target.values
	s.aliased.bytes += target.bytes
	switch {
	case depth+target.depth-1 > maxDepth:
		return extent{}, tooDeep(at)
	case s.aliased.values > maxAliasedValues:
		return extent{}, at.Errorf("aliases expand to more than %s values, which is the limit", humanize.Comma(maxAliasedValues))
	case s.aliased.bytes > maxAliasedBytes:
		return extent{}, at.Errorf("aliases expand to more than %s, which is the limit", humanize.IBytes(maxAliasedBytes))
	}
	return *target, nil
}

func (s *source) inspectKeys(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		at, key := s.at(pair[0]), resolve(pair[0])
		first, twice := lines[key.Value]
		switch {
		case key.Kind == yaml.MappingNode && key.Style == yaml.FlowStyle:
			return at.Errorf(unrendered)
		case key.Kind != yaml.ScalarNode:
			return at.Errorf("a key must be a single value")
		case key.Style == 0 && strings.HasPrefix(key.Value, "\u00a0"):
			return at.Errorf(noBreakSpace)
		case twice && !s.rendered:
			return at.Errorf("key %q is already set on line %d; check for lost indentation or a missing ---", key.Value, first)
		case isMerge(key) && slices.ContainsFunc(merged(pair[1]), func(from *yaml.Node) bool { return resolve(from).Kind != yaml.MappingNode }):
			return at.Errorf("<< merges a mapping or a list of mappings, such as <<: *defaults")
		}
		lines[key.Value] = at.Line
	}
	return nil
}
