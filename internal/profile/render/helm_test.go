package render

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

func chartOf(t *testing.T, files map[string]string) Release {
	tree := fstest.MapFS{"Chart.yaml": {Data: []byte("{apiVersion: v2, name: demo, version: 1.0.0}")}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, tree)).To(Succeed())
	return Release{Chart: dir, Name: "rel", Namespace: "ops", Capabilities: Predict("1.34", nil)}
}

func configMap(name, more string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n" + more + "\n"
}

func TestASeparatorMayLoseItsLineBreak(t *testing.T) {
	trimmed := configMap("a", "---\n{{- if true -}}\n# a comment") + configMap("b", "---\n{{- end -}}") + configMap("c", "")
	NewWithT(t).Expect(Helm(chartOf(t, map[string]string{"templates/all.yaml": trimmed}))).To(HaveField("Objects", HaveLen(3)))
}

func TestEachDocumentOfATemplateLosesTheSpaceAtItsStart(t *testing.T) {
	template, want := "{{ if true }}\n", []string{"ConfigMap crds-are-no-templates"}
	// Helm numbers the documents, and the tenth must not come before the second.
	for name := 'a'; name <= 'l'; name++ {
		template += "  " + configMap("doc-"+string(name), "---")
		want = append(want, "ConfigMap doc-"+string(name))
	}
	install, err := Helm(chartOf(t, map[string]string{
		"templates/all.yaml": template + "{{ end }}",
		"crds/indented.yaml": "  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: crds-are-no-templates}\n",
	}))
	NewWithT(t).Expect(names(install.All()), err).To(Equal(want))
}

func TestAChartGivesWhatAnInstallWouldCreate(t *testing.T) {
	g := NewWithT(t)
	release := chartOf(t, map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: demo, version: 1.0.0, dependencies: [{name: extra, version: 1.0.0, condition: extra.enabled}]}",
		"values.yaml":            "{a: chart, b: chart, image: {tag: chart}, extra: {enabled: false}}",
		"ci.yaml":                "{a: file, b: file}",
		"crds/widgets.yaml":      "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets}}",
		"templates/NOTES.txt":    "Thank you: for: installing",
		"templates/_helpers.tpl": `{{ define "name" }}{{ .Release.Name }}-{{ .Release.Namespace }}{{ end }}`,
		"templates/off.yaml":     "# nothing\n---\n",
		"templates/hooks.yaml": configMap("before", "  annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}") + "---\n" +
			configMap("test", "  annotations: {helm.sh/hook: test}"),
		"templates/values.yaml": configMap(`{{ include "name" . }}`, `data:
  values: replaced by the next line
  values: {{ .Values.a }} {{ .Values.b }} {{ .Values.image.tag | quote }} {{ gt .Values.replicas 1 }}
  cluster: {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "demo.example/v1" }}`),
		"charts/extra/Chart.yaml":           "{apiVersion: v2, name: extra, version: 1.0.0}",
		"charts/extra/templates/extra.yaml": configMap("extra", ""),
	})
	release.Values, release.APIVersions = []string{filepath.Join(release.Chart, "ci.yaml")}, []string{"demo.example/v1"}
	release.Set = map[string]string{"b": `"set,too"`, "image.tag": `"1.10"`, "replicas": "2"}

	install, err := Helm(release)
	g.Expect(err).To(Succeed())
	objects := install.All()
	g.Expect(objects).To(HaveExactElements(HaveField("GetName()", "widgets"), HaveField("GetName()", "before"), HaveField("GetName()", "rel-ops")))
	g.Expect(objects[2].Object["data"]).To(Equal(map[string]any{"values": `file set,too "1.10" true`, "cluster": "v1.34.0 true"}))
}

func TestAChartThatCannotBeInstalledSaysWhy(t *testing.T) {
	for message, files := range map[string]map[string]string{
		"lacks its dependency redis":                     {"Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.0, dependencies: [{name: redis, version: 1.0.0}]}"},
		"needs Kubernetes >=1.40.0":                      {"Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.0, kubeVersion: '>=1.40.0'}"},
		"demo/templates/a.yaml:1":                        {"templates/a.yaml": "{{ .Values.absent.field }}"},
		"templates/a.yaml (as rendered): not valid YAML": {"templates/a.yaml": "a: b: c"},
		"missing property 'licence'":                     {"values.schema.json": `{"required": ["licence"]}`},
	} {
		_, err := Helm(chartOf(t, files))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)))
	}
}

func hook(apiVersion, kind, name, annotations string) string {
	return "---\n{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: " + name + ", annotations: {" + annotations + "}}}\n"
}

func names(objects []yamlfile.Object) (all []string) {
	for _, object := range objects {
		all = append(all, object.GetKind()+" "+object.GetName())
	}
	return all
}

func TestHooksAreInHelmsOrder(t *testing.T) {
	g := NewWithT(t)
	install, err := Helm(chartOf(t, map[string]string{
		"crds/widgets.yaml": hook("apiextensions.k8s.io/v1", crdKind, "widgets", ""),
		"templates/hooks.yaml": hook("batch/v1", "Job", "b", "helm.sh/hook: pre-install") +
			hook("v1", "ServiceAccount", "b", "helm.sh/hook: pre-install") +
			hook("v1", "Secret", "a", "helm.sh/hook: 'post-install, Pre-Install', helm.sh/hook-weight: '10'") +
			hook("v1", "ConfigMap", "z", "helm.sh/hook: pre-install, helm.sh/hook-weight: '-5'") +
			hook("batch/v1", "Job", "after", "helm.sh/hook: post-install") +
			hook("batch/v1", "Job", "upgrade", "helm.sh/hook: pre-upgrade") +
			hook("apps/v1", "Deployment", "lasts", "helm.sh/hook: post-install") +
			hook("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "blocks", "helm.sh/hook: pre-install"),
	}))
	g.Expect(err).To(Succeed())
	g.Expect(names(install.PreInstall)).To(HaveExactElements(crdKind+" widgets", "ConfigMap z", "ServiceAccount b", "Job b", "Secret a"))
	g.Expect(names(install.Objects)).To(HaveExactElements("Deployment lasts", "ValidatingWebhookConfiguration blocks"))
	g.Expect(names(install.PostInstall)).To(HaveExactElements("Job after", "Secret a"))
}

func TestAChartSeesItsOwnCRDsAndNoRemovedVersion(t *testing.T) {
	for entry, want := range map[string]string{
		"policy/v1/PodDisruptionBudget": "true", "demo.example/v1": "true", "demo.example/v1/Widget": "true",
		"policy/v1beta1": "false", "demo.example/v0": "false",
	} {
		install, err := Helm(chartOf(t, map[string]string{
			"crds/widgets.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets},
  spec: {group: demo.example, names: {kind: Widget}, versions: [{name: v0, served: false}, {name: v1, served: true}]}}`,
			"templates/a.yaml": configMap(`has-{{ .Capabilities.APIVersions.Has "`+entry+`" }}`, ""),
		}))
		NewWithT(t).Expect(names(install.Objects), err).To(ContainElement("ConfigMap has-"+want), entry)
	}
}
