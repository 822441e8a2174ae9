package profile

import (
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/fields"
)

func (l *loader) loadFields(key string, specs []fieldSpec, watch Watch) (choices []fields.Choice) {
	for key, spec := range items(key, specs) {
		if !spec.Path.Within("/spec") {
			l.refuse(key, "a path within /spec is required, such as /spec/version")
		}
		if (len(spec.Values) == 0) == (spec.Skip == "") {
			l.refuse(key, "give either `values`, or `skip` with the reason")
		}
		choices = append(choices, fields.Choice{Path: spec.Path, Skip: spec.Skip, Values: l.valuesAt(key, spec.Values, watch, spec.Path)})
	}
	return choices
}

// valuesAt reads values as they would be read in that field of the sample.
func (l *loader) valuesAt(key string, nodes []yaml.Node, watch Watch, path pointer.Pointer) (values []any) {
	for _, node := range nodes {
		value, err := yamlfile.Value(l.positions.At(key).File, &node, watch.Kind.Kind, path.Keys())
		l.note(err)
		values = append(values, value)
	}
	return values
}

// largestExample passes over a bundle of manifests.
const largestExample = 256 << 10

// Examples returns the objects of the watch's kind in the sample's folder. A file there that is no manifest is none of the run's business.
func (w Watch) Examples() (examples []map[string]any) {
	folder := filepath.Dir(w.Control.Position.File)
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		info, err := file.Info()
		if extension := filepath.Ext(file.Name()); err != nil || info.Size() > largestExample || extension != ".yaml" && extension != ".yml" {
			continue
		}
		objects, _ := yamlfile.Objects(filepath.Join(folder, file.Name()))
		for _, object := range objects {
			if object.GroupVersionKind() == w.Kind {
				examples = append(examples, object.Object)
			}
		}
	}
	return examples
}
