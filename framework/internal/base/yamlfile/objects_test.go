package yamlfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kubectl "sigs.k8s.io/yaml"
)

const (
	// Whatever a test appends to this starts on line 5.
	head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

	clean     = head + "  labels:\n    app: web\ndata:\n  text: |\n    né 😀\n    /two\n"
	cleanJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "labels": {"app": "web"}}, "data": {"text": "né 😀\n/two\n"}}`
)

func objectsOf(saved string) ([]Object, error) {
	text, err := plainText("f.yaml", []byte(saved))
	if err != nil {
		return nil, err
	}
	return objectsInFile("f.yaml", text)
}

func contentOf(objects []Object, err error) ([]map[string]any, error) {
	var content []map[string]any
	for _, object := range objects {
		content = append(content, object.Object)
	}
	return content, err
}

func asJSON(objects []Object, err error) (string, error) {
	content, _ := contentOf(objects, nil)
	text, _ := json.Marshal(content)
	return string(text), err
}

func wide(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func asItem(text string) string {
	return "- " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
}

func listOf(items string) string { return "apiVersion: v1\nitems:\n" + items + "kind: List\n" }

var savedForms = map[string]string{
	"CRLF":                 crlf(clean),
	"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
	"BOM":                  "\ufeff" + clean,
	"BOMs of joined files": "\ufeff# first\n\ufeff---\n\ufeff" + clean,
	"UTF-16LE":             wide(crlf(clean), unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE":             wide(clean, unicode.BigEndian, unicode.UseBOM),
	"UTF-16LE, no BOM":     wide(clean, unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-16BE, no BOM":     wide(clean, unicode.BigEndian, unicode.IgnoreBOM),
	"empty documents":      "---\n---\n# nothing\n---\n" + clean + "...\n---\nnull\n---\n",
	"merge keys":           "<<: [{kind: ConfigMap}, {apiVersion: v1, kind: Pod, data: {old: x}}]\n" + clean[strings.Index(clean, "metadata"):],
	"anchors":              strings.Replace(clean, "app: web", "<<: [&labels {app: web}, *labels]", 1),
	"JSON":                 cleanJSON,
	"JSON with escapes":    strings.NewReplacer("😀", `\ud83d\ude00`, "/", `\/`, " \"", "\n\t\"").Replace(cleanJSON),
	"JSON in UTF-16":       wide(cleanJSON, unicode.LittleEndian, unicode.UseBOM),
	"JSON with a comment":  cleanJSON + " # saved today\n",
	"JSON array":           "[" + cleanJSON + "]",
	"JSON List":            `{"apiVersion": "v1", "items": [` + cleanJSON + `], "kind": "List"}`,
	"JSON stream":          `{"apiVersion": "v1", "kind": "List", "items": []}` + "\n" + cleanJSON,
	"List":                 listOf(asItem(clean)),
	"List in a List":       listOf(asItem(listOf(asItem(clean)))),
	"empty List":           listOf("") + "---\n" + clean,
	"typed list":           "apiVersion: v1\nkind: ConfigMapList\nitems:\n" + asItem(clean[strings.Index(clean, "metadata"):]),
	"server fields": strings.Replace(clean, "  labels:",
		"  resourceVersion: \"7\"\n  creationTimestamp: 2024-05-01T10:00:00Z\n  generation: 2\n  managedFields:\n  - manager: kubectl\n  labels:", 1),
}

func TestAnObjectReadsTheSameHoweverItWasSaved(t *testing.T) {
	for form, saved := range savedForms {
		t.Run(form, func(t *testing.T) { NewWithT(t).Expect(asJSON(objectsOf(saved))).To(MatchJSON("[" + cleanJSON + "]")) })
	}
}

func TestWhereOnlyTextCanStandAValueIsWhatWasTyped(t *testing.T) {
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n"
	for _, typed := range []string{"true", "1", "1.10", "010", "yes", "2024-05-01", "1e3", "0x1F", "1_000", ".inf"} {
		for _, place := range []string{
			head + "  labels: {v: %s}", head + "  annotations: {%s: %s}", head + "  namespace: %s", head + "data: {v: %s}",
			head + "  labels: {<<: {v: %s}}", head + "  labels: {v: &v %s}\n  annotations: {v: *v}",
			service + "spec: {selector: {v: %s}}", service + "spec: {template: {metadata: {labels: {v: %s}}, spec: {nodeSelector: {v: %s}}}}",
			service + "spec: {pods: {matchLabels: {v: %s}, matchExpressions: [{values: [%s]}]}}",
		} {
			want, err := asJSON(objectsOf(strings.ReplaceAll(place, "%s", `"`+typed+`"`)))
			g := NewWithT(t)
			g.Expect(want, err).To(ContainSubstring(`"` + typed + `"`))
			g.Expect(asJSON(objectsOf(strings.ReplaceAll(place, "%s", typed)))).To(Equal(want))
		}
	}
	NewWithT(t).Expect(asJSON(objectsOf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "labels": {"v": 1.10}}}`))).To(ContainSubstring(`"v":"1.10"`))
}

func TestAnyOtherValueIsWhatKubectlReads(t *testing.T) {
	for _, spec := range []string{
		"{a: yes, b: 'yes', c: Off, d: TRUE, e: ~, f: !!str 1, g: !!binary aGk=}",
		"{a: 0644, b: 0x1F, c: 1_000, d: 1.0, e: 1.10, f: 1e3, g: -0, h: 9223372036854775807, i: 18446744073709551615, j: 1e30}",
		"{a: 2024-05-01, b: 2024-05-01T10:00:00Z, c: '12:30', 8080: d}",
		"{selector: {port: 80}, labels: {max: 3}}",
		"{openAPIV3Schema: {properties: {matchLabels: {nullable: true, maxProperties: 64}}}}",
	} {
		g := NewWithT(t)
		var want map[string]any
		text, _ := kubectl.YAMLToJSON([]byte(head + "spec: " + spec))
		g.Expect(kjson.Unmarshal(text, &want)).To(Succeed())
		g.Expect(contentOf(objectsOf(head+"spec: "+spec))).To(HaveExactElements(want), spec)
	}
}

func TestAnAliasOfALabelKeepsItsOwnType(t *testing.T) {
	NewWithT(t).Expect(asJSON(objectsOf(head + "  labels: {size: &n 3}\nspec: {replicas: *n}"))).To(
		And(ContainSubstring(`"size":"3"`), ContainSubstring(`"replicas":3`)))
}

func TestAKindThatOnlyEndsInListIsOneObject(t *testing.T) {
	NewWithT(t).Expect(objectsOf("apiVersion: a.example/v1\nkind: AllowList\nmetadata: {name: a}\nitems:\n- 10.0.0.0/8\n")).To(
		HaveExactElements(HaveField("GetKind()", "AllowList")))
}

func TestEachItemOfAListKnowsItsLine(t *testing.T) {
	for text, lines := range map[string][]int{
		listOf(asItem(head) + "\n" + asItem(head)):                                      {3, 8},
		"{\"kind\": \"List\",\n\"items\": [\n" + cleanJSON + ",\n\n" + cleanJSON + "]}": {3, 5},
	} {
		objects, ok := objectsByItem("f.yaml", []byte(text))
		NewWithT(t).Expect(ok).To(BeTrue())
		NewWithT(t).Expect(objects).To(HaveExactElements(HaveField("Position.Line", lines[0]), HaveField("Position.Line", lines[1])))
	}
}

func TestAFolderGivesItsManifestsAlone(t *testing.T) {
	g, dir, tree := NewWithT(t), t.TempDir(), fstest.MapFS{}
	for _, name := range []string{"a.yaml", "b.YML", "sub/c.json"} {
		tree[name] = &fstest.MapFile{Data: []byte(head)}
	}
	for _, name := range []string{"README.md", "kustomization.yaml", "patches/a.yaml", "._a.yaml", "..data/a.yaml"} {
		tree[name] = &fstest.MapFile{Data: []byte("no object")}
	}
	g.Expect(os.CopyFS(dir, tree)).To(Succeed())
	g.Expect(os.Symlink(dir, filepath.Join(dir, "sub", "circle"))).To(Succeed())
	g.Expect(Objects(dir)).To(HaveLen(3))
}
