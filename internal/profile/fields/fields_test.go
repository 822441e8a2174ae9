package fields_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/handsoff-e2e/handsoff/internal/profile/fields"
)

const spec = `
type: object
properties:
  mode: {type: string, enum: [a, b, c]}
  size: {type: string, pattern: '^\d+Gi$'}
  replicas: {type: integer, maximum: 3}
  labels: {type: object, additionalProperties: {type: string}}
  tlsSecretName: {type: string}
  resources: {type: object, properties: {limits: {type: object}, requests: {type: object}}}
  version: {type: string}
  backup:
    type: object
    required: [bucket, copies]
    properties: {enabled: {type: boolean}, bucket: {type: string}, compress: {type: boolean}, copies: {type: integer, default: 1}}
`

func parse[T any](g Gomega, text string) (value T) {
	g.Expect(yaml.Unmarshal([]byte(text), &value)).To(Succeed())
	return value
}

func TestEachKindOfFieldGetsItsValues(t *testing.T) {
	g := NewWithT(t)
	sample := parse[map[string]any](g, "spec: {mode: a, size: 1Gi}")
	example := parse[map[string]any](g, "spec: {version: '7.4'}")
	all := fields.Of(parse[apiextensionsv1.JSONSchemaProps](g, spec), fields.Sources{Sample: sample, Examples: []map[string]any{example}})
	field := func(name string) fields.Field {
		return all[slices.IndexFunc(all, func(f fields.Field) bool { return f.Name() == name })]
	}
	wanted := func(name string) []any { return field(name).Values[:min(field(name).Wanted, len(field(name).Values))] }

	g.Expect(wanted("spec.mode")).To(ConsistOf("b", "c"))
	g.Expect(wanted("spec.size")).To(Equal([]any{"2Gi", "3Gi"}))
	g.Expect(wanted("spec.replicas")).To(ConsistOf(int64(0), int64(2), int64(3)))
	g.Expect(wanted("spec.labels")).To(HaveExactElements(HaveLen(8), And(HaveLen(4), Not(HaveKey("example.com/alpha")))))
	g.Expect(wanted("spec.tlsSecretName")).To(ConsistOf(fields.SecretName))
	g.Expect(wanted("spec.version")[0]).To(Equal("7.4"))
	g.Expect(wanted("spec.resources")).To(HaveEach(HaveKey("requests")))
	g.Expect(all).NotTo(ContainElement(HaveField("Name()", "spec.resources.limits")), "Kubernetes' own types are not walked")

	backup := field("spec.backup.compress").With(sample, true)["spec"].(map[string]any)["backup"]
	g.Expect(backup).To(Equal(map[string]any{"enabled": true, "bucket": "alpha", "compress": true}))
	g.Expect(field("spec.backup.enabled").With(sample, false)).To(HaveKeyWithValue("spec", HaveKeyWithValue("backup", HaveKeyWithValue("enabled", false))))
	g.Expect(field("spec.size").With(sample, nil)).To(Equal(map[string]any{"spec": map[string]any{"mode": "a"}}))
}

func TestAHugeOrADeepSchemaIsCutWithTheReason(t *testing.T) {
	g := NewWithT(t)
	huge := apiextensionsv1.JSONSchemaProps{Properties: map[string]apiextensionsv1.JSONSchemaProps{}}
	for i := range 10_000 {
		huge.Properties[fmt.Sprint("field", i)] = apiextensionsv1.JSONSchemaProps{Type: "boolean"}
	}
	all := fields.Of(huge, fields.Sources{})
	g.Expect(all[:fields.MaxFields]).To(HaveEach(HaveField("LeftOut", "")))
	g.Expect(all[fields.MaxFields].LeftOut).To(ContainSubstring("nearest to the top"))

	const levels = 100
	nested := strings.Repeat("{type: object, required: [inner], properties: {inner: ", levels) + "{type: string}" + strings.Repeat("}}", levels)
	g.Expect(fields.Of(parse[apiextensionsv1.JSONSchemaProps](g, nested), fields.Sources{})).To(ConsistOf(HaveField("LeftOut", ContainSubstring("levels deep"))))
}
