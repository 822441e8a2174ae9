package proposal

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/profile"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/newfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamltext"
	"github.com/handsoff-e2e/handsoff/framework/internal/commands/init/sample"
)

// sampleFolder stands beside the profile.
const sampleFolder = "handsoff-samples"

// sampleFile has no Content if the project has a sample that will do. A made-up one gets a name that is free.
func (p *Proposal) sampleFile(kind schema.GroupVersionKind, planned []newfile.File) newfile.File {
	header := "# A made-up sample. Make it an object that the operator acts on.\n"
	crd := p.project.CRD(kind.GroupKind())
	var marks metav1.ObjectMeta
	if own, found := p.project.Sample(kind); found {
		if !isBlank(own, sample.Schema(crd, kind.Version)) {
			return newfile.File{Path: own.Position.File}
		}
		marks = metav1.ObjectMeta{Labels: own.GetLabels(), Annotations: own.GetAnnotations()}
		header += "# It stands in for " + yamltext.Comment(own.Position.File) + ", whose spec is empty.\n"
	}

	stem := filepath.Join(filepath.Dir(p.Profile), sampleFolder, profile.SafeName(kind.Kind))
	file := newfile.File{Path: stem + ".yaml", Content: header + sample.Text(kind, crd, marks)}
	for n := 2; !file.Fits() || slices.ContainsFunc(planned, func(other newfile.File) bool { return other.Path == file.Path }); n++ {
		file.Path = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
	return file
}

// isBlank finds a scaffolded sample, whose spec is a comment. The API server may refuse that, and there is nothing in it to edit.
func isBlank(object yamlfile.Object, props *apiextensionsv1.JSONSchemaProps) bool {
	spec, _, _ := unstructured.NestedMap(object.Object, "spec")
	return len(spec) == 0 && props != nil && props.Properties["spec"].Type == "object"
}

func (p *Proposal) sampleObjects(kind schema.GroupVersionKind) ([]yamlfile.Object, error) {
	file := p.sampleFile(kind, nil)
	if file.Content == "" {
		return yamlfile.Objects(file.Path)
	}
	return yamlfile.Parse(file.Path, []byte(file.Content))
}
