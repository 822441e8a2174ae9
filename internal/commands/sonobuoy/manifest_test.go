package sonobuoy

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

func TestTheManifestNamesTheReportAndHoldsTheExampleAsItIs(t *testing.T) {
	g := NewWithT(t)
	var manifest struct {
		Config struct {
			ResultFiles []string `json:"result-files"`
		} `json:"sonobuoy-config"`
		Files map[string]string `json:"config-map"`
	}
	text, err := os.ReadFile("../../../kubetest-config/sonobuoy/plugin.yaml")
	g.Expect(err).To(Succeed())
	g.Expect(yaml.Unmarshal(text, &manifest)).To(Succeed())
	g.Expect(manifest.Config.ResultFiles).To(ConsistOf(junitFile))

	contents := func(objects []yamlfile.Object, err error) (found []*unstructured.Unstructured) {
		g.Expect(objects, err).NotTo(BeEmpty())
		for _, object := range objects {
			found = append(found, object.Unstructured)
		}
		return found
	}
	for key, source := range map[string]string{"operator.yaml": "config/base", "configmap.yaml": "configmap.yaml"} {
		example := contents(yamlfile.Objects(filepath.Join("../../../examples/stamper", source)))
		g.Expect(contents(yamlfile.Parse(key, []byte(manifest.Files[key])))).To(ConsistOf(example), key)
	}
}
