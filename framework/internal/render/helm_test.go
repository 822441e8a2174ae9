package render

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

func chartOf(t *testing.T, files map[string]string) Release {
	tree := fstest.MapFS{"Chart.yaml": {Data: []byte("{apiVersion: v2, name: demo, version: 1.0.0}")}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, tree)).To(Succeed())
	return Release{Chart: dir, Name: "rel", Namespace: "ops", KubernetesVersion: "1.34"}
}

func configMap(name, more string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n" + more + "\n"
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

	objects, err := Helm(release)
	g.Expect(err).To(Succeed())
	g.Expect(objects).To(HaveExactElements(HaveField("GetName()", "widgets"), HaveField("GetName()", "before"), HaveField("GetName()", "rel-ops")))
	g.Expect(objects[2].Object["data"]).To(Equal(map[string]any{"values": `file set,too "1.10" true`, "cluster": "v1.34.0 true"}))
}

func TestAChartThatCannotBeInstalledSaysWhy(t *testing.T) {
	for message, files := range map[string]map[string]string{
		"lacks its dependency redis":         {"Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.0, dependencies: [{name: redis, version: 1.0.0}]}"},
		"needs Kubernetes >=1.40.0":          {"Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.0, kubeVersion: '>=1.40.0'}"},
		"demo/templates/a.yaml:1":            {"templates/a.yaml": "{{ .Values.absent.field }}"},
		"templates/a.yaml (as rendered):1: ": {"templates/a.yaml": "a: b: c"},
		"missing property 'licence'":         {"values.schema.json": `{"required": ["licence"]}`},
	} {
		_, err := Helm(chartOf(t, files))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)))
	}
}
