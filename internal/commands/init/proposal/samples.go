package proposal

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/newfile"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/base/yamltext"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/sample"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// sampleFolder stands beside the profile.
const sampleFolder = "handsoff-samples"

// sampleFile has no Content if one of the project's files will do. A new one gets a name that is free.
func (p *Proposal) sampleFile(kind schema.GroupVersionKind, candidate int, planned []newfile.File) newfile.File {
	const madeUp = "# A made-up sample. Make it an object that the operator acts on.\n"
	crd := p.project.CRD(kind.GroupKind())
	var file newfile.File
	var own project.Sample
	if all := p.project.Samples(kind); candidate < len(all) {
		own = all[candidate]
	}
	switch {
	case own.Unstructured == nil:
		file.Content = madeUp + sample.Text(kind, crd, metav1.ObjectMeta{})
	case isBlank(own.Object, sample.Schema(crd, kind.Version)):
		file.Content = madeUp + "# It stands in for " + yamltext.Comment(own.Position.File) + ", whose spec is empty.\n" +
			sample.Text(kind, crd, metav1.ObjectMeta{Labels: own.GetLabels(), Annotations: own.GetAnnotations()})
	case own.IsWholeFile:
		return newfile.File{Path: own.Position.File}
	default:
		file.Content = excerpt(own)
	}

	stem := filepath.Join(relative(p.here, p.dir), sampleFolder, profile.SafeName(kind.Kind))
	file.Path = stem + ".yaml"
	for n := 2; !file.Fits() || slices.ContainsFunc(planned, func(other newfile.File) bool { return other.Path == file.Path }); n++ {
		file.Path = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
	return file
}

// excerpt puts a sample before its companions, and all of them in the namespace of each copy.
func excerpt(own project.Sample) string {
	var documents []string
	for _, object := range append([]yamlfile.Object{own.Object}, own.Companions...) {
		copied := object.DeepCopy()
		copied.SetNamespace("")
		text, _ := yaml.Marshal(copied.Object) // It was read from YAML.
		documents = append(documents, fmt.Sprintf("# From %s.\n%s", yamltext.Comment(object.Position.String()), text))
	}
	return strings.Join(documents, "---\n")
}

// isBlank finds a scaffolded sample, whose spec is a comment. The API server may refuse that, and there is nothing in it to edit.
func isBlank(object yamlfile.Object, props *apiextensionsv1.JSONSchemaProps) bool {
	spec, _, _ := unstructured.NestedMap(object.Object, "spec")
	return len(spec) == 0 && props != nil && props.Properties["spec"].Type == "object"
}

// maxCandidates bounds the samples of one kind that are tried.
const maxCandidates = 3

// sampleObjects returns the project's first samples of a kind, or else one that is made up.
func (p *Proposal) sampleObjects(kind schema.GroupVersionKind) (candidates [][]yamlfile.Object, err error) {
	candidates = make([][]yamlfile.Object, max(1, min(len(p.project.Samples(kind)), maxCandidates)))
	for i := 0; i < len(candidates) && err == nil; i++ {
		if file := p.sampleFile(kind, i, nil); file.Content == "" {
			candidates[i], err = yamlfile.Objects(file.Path)
		} else {
			candidates[i], err = yamlfile.Parse(file.Path, []byte(file.Content))
		}
	}
	return candidates, err
}
