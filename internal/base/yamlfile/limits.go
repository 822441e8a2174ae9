package yamlfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
)

// The limits on one file. docs/files.md states them, beside what a dump of 5,000 pods needs.
const (
	maxFileBytes = 1 << 30
	maxDepth     = 200
	// These two bound what all aliases together add to the file.
	maxAliasedValues = 10_000_000
	maxAliasedBytes  = 256 << 20
	// maxSettings bounds a file of settings, such as a profile, with its aliases expanded.
	maxSettings = 10_000
)

// check refuses what is past a limit or has no single meaning, which the parser lets through into nodes.
// After it, any walk of them ends. alias is the one that has led to this node, or nil.
func (s *source) check(node *yaml.Node, depth int, alias *yaml.Node) error {
	if node.Kind == yaml.AliasNode {
		alias, node = cmp.Or(alias, node), node.Alias
	}
	if alias != nil {
		s.aliasedValues++
		s.aliasedBytes += len(node.Value)
	}
	switch at := s.at(cmp.Or(alias, node)); {
	case depth > maxDepth:
		return at.Errorf("values nest more than %d levels deep, which is the limit", maxDepth)
	case s.aliasedValues > maxAliasedValues:
		return at.Errorf("aliases expand to more than %s values, which is the limit", humanize.Comma(maxAliasedValues))
	case s.aliasedBytes > maxAliasedBytes:
		return at.Errorf("aliases expand to more than %s, which is the limit", humanize.IBytes(maxAliasedBytes))
	}
	for _, child := range node.Content {
		if err := s.check(child, depth+1, alias); err != nil {
			return err
		}
	}
	if node.Kind != yaml.MappingNode || alias != nil {
		return nil
	}
	return s.checkKeys(node)
}

// checkKeys refuses the keys whose value would be lost without a word.
func (s *source) checkKeys(mapping *yaml.Node) error {
	lines := map[string]int{}
	isNoMapping := func(node *yaml.Node) bool { return resolve(node).Kind != yaml.MappingNode }
	for pair := range slices.Chunk(mapping.Content, 2) {
		at, key := s.at(pair[0]), resolve(pair[0])
		switch first, twice := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return at.Errorf("a key must be a single value; if this is a template, render it")
		case key.Style == 0 && strings.HasPrefix(key.Value, "\u00a0"):
			return at.Errorf("this line is indented with a no-break space; YAML needs a plain one")
		case twice && !s.rendered:
			return at.Errorf("key %q is already set on line %d; check for lost indentation or a missing ---", key.Value, first)
		case isMerge(key) && slices.ContainsFunc(merged(pair[1]), isNoMapping):
			return at.Errorf("<< merges a mapping or a list of mappings, such as <<: *defaults")
		}
		lines[key.Value] = at.Line
	}
	return nil
}
