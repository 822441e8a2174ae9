package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// entry is a key of a mapping with its value. Neither is an alias.
type entry struct{ key, value *yaml.Node }

// entries lists a mapping's own keys, and then those that it merges and does not have yet.
func entries(mapping *yaml.Node) []entry {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	all := make([]entry, 0, len(mapping.Content)/2)
	var sources []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if key := resolve(pair[0]); isMerge(key) {
			sources = append(sources, merged(pair[1])...)
		} else {
			all = append(all, entry{key, resolve(pair[1])})
		}
	}
	if len(sources) == 0 {
		return all
	}
	taken := map[string]bool{}
	for _, own := range all {
		taken[own.key.Value] = true
	}
	for _, from := range sources {
		for _, more := range entries(resolve(from)) {
			if !taken[more.key.Value] {
				all, taken[more.key.Value] = append(all, more), true
			}
		}
	}
	return all
}

// merged lists what the value of a merge key names.
func merged(value *yaml.Node) []*yaml.Node {
	if value = resolve(value); value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

// valueAt follows keys, and returns nil where one is absent or null.
func valueAt(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		var found *yaml.Node
		for _, each := range entries(node) {
			if each.key.Value == key {
				found = each.value
			}
		}
		if node = found; node == nil || isNull(node) {
			return nil
		}
	}
	return node
}

func textAt(node *yaml.Node, keys ...string) string {
	if value := valueAt(node, keys...); value != nil {
		return value.Value
	}
	return ""
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// isBlank reports whether nothing at all follows a key's colon.
func isBlank(node *yaml.Node) bool { return isNull(node) && node.Value == "" }

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
