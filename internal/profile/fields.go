package profile

import (
	"os"
	"path/filepath"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/fields"
)

func (l *loader) loadFields(key string, specs []fieldSpec, watch Watch) (choices []fields.Choice, err error) {
	for i, spec := range specs {
		entry, choice := indexed(key, i), fields.Choice{Path: spec.Path, Skip: spec.Skip}
		if !spec.Path.Within("/spec") {
			return nil, l.errorf(entry, "a path within /spec is required, such as /spec/version")
		}
		if (len(spec.Values) == 0) == (spec.Skip == "") {
			return nil, l.errorf(entry, "give either `values`, or `skip` with the reason")
		}
		for _, node := range spec.Values {
			value, err := yamlfile.Value(l.positions.At(entry).File, &node, watch.Kind.Kind, spec.Path.Keys())
			if err != nil {
				return nil, err
			}
			choice.Values = append(choice.Values, value)
		}
		choices = append(choices, choice)
	}
	return choices, nil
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
