package yamlfile

import (
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Value converts a node from Documents to what JSON has, as if it stood under the keys in an object of that kind.
func Value(file string, node *yaml.Node, kind string, keys []string) (any, error) {
	return (&converter{file: file, kind: kind, path: slices.Clone(keys)}).value(node)
}

// converter reads values as kubectl does, except where Kubernetes takes only text. There, and in keys, what was typed is kept.
type converter struct {
	file, kind string
	path       []string
}

func (c *converter) value(node *yaml.Node) (value any, err error) {
	switch node = resolve(node); node.Kind {
	case yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for _, each := range entries(node) {
			if fields[each.key.Value], err = c.child(each.key.Value, each.value); err != nil {
				return nil, err
			}
		}
		return fields, nil
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], err = c.child(anyKey, item); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	return c.scalar(node)
}

func (c *converter) child(key string, node *yaml.Node) (any, error) {
	c.path = append(c.path, key)
	value, err := c.value(node)
	c.path = c.path[:len(c.path)-1]
	return value, err
}

// oldBooleans are those of YAML 1.1, by which kubectl goes.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func (c *converter) scalar(node *yaml.Node) (any, error) {
	tag := node.ShortTag()
	truth, isOldBoolean := oldBooleans[node.Value]
	switch isOldBoolean = isOldBoolean && node.Style == 0; {
	case tag == "!!str" && !isOldBoolean, tag == "!!timestamp":
		return node.Value, nil
	case tag == "!!null" && c.takesOnlyText():
		return "", nil
	case tag == "!!null":
		return nil, nil
	case tag != "!!binary" && c.takesOnlyText():
		return node.Value, nil
	case isOldBoolean:
		return truth, nil
	}

	var value any
	err := node.Decode(&value)
	switch value := value.(type) {
	case string, bool, int64:
		return value, nil
	case int:
		return int64(value), nil
	case uint64:
		return float64(value), nil
	case float64:
		if whole, err := strconv.ParseInt(strconv.FormatFloat(value, 'f', -1, 64), 10, 64); err == nil {
			return whole, nil
		} else if !math.IsInf(value, 0) && !math.IsNaN(value) {
			return value, nil
		}
	}
	if err != nil {
		return nil, Position{c.file, node.Line}.Errorf("this value is not what its tag %s says", tag)
	}
	return nil, Position{c.file, node.Line}.Errorf("this number has no JSON form; if it is text, put it in quotes")
}

const anyKey = "*"

var (
	// textAnywhere has the ends of paths, since custom kinds embed metadata and selectors at any depth.
	textAnywhere = [][]string{
		{"metadata", "labels", anyKey}, {"metadata", "annotations", anyKey},
		{"matchLabels", anyKey}, {"nodeSelector", anyKey}, {"matchExpressions", anyKey, "values", anyKey},
	}
	// textByKind has whole paths. Those under no kind are for all.
	textByKind = map[string][][]string{
		"":                      {{"metadata", "name"}, {"metadata", "generateName"}, {"metadata", "namespace"}, {"metadata", "uid"}},
		"ConfigMap":             {{"data", anyKey}},
		"Secret":                {{"data", anyKey}, {"stringData", anyKey}},
		"Service":               {{"spec", "selector", anyKey}},
		"ReplicationController": {{"spec", "selector", anyKey}},
	}
)

func (c *converter) takesOnlyText() bool {
	isEnd := func(keys []string) bool {
		return len(keys) <= len(c.path) &&
			slices.EqualFunc(keys, c.path[len(c.path)-len(keys):], func(want, got string) bool { return want == anyKey || want == got })
	}
	isWhole := func(keys []string) bool { return len(keys) == len(c.path) && isEnd(keys) }
	// In a CRD's schema those words name properties, and `nullable: true` below one is no label.
	return slices.ContainsFunc(textAnywhere, isEnd) && !slices.Contains(c.path, "openAPIV3Schema") ||
		slices.ContainsFunc(textByKind[""], isWhole) || slices.ContainsFunc(textByKind[c.kind], isWhole)
}
