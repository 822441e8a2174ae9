package yamlfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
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

// objectsOf reads a file with that text. It is f.json if the text starts as JSON does, and else f.yaml.
func objectsOf(saved string) ([]Object, error) {
	name := "f.yaml"
	if start := strings.TrimPrefix(saved, "\xff\xfe"); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		name = "f.json"
	}
	if err := os.WriteFile(name, []byte(saved), 0o644); err != nil {
		return nil, err
	}
	return Objects(name)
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

func wide(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func asItem(text string) string {
	return "- " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
}

func listOf(items string) string { return "apiVersion: v1\nitems:\n" + items + "kind: List\n" }

var savedForms = map[string]string{
	"CRLF":                crlf(clean),
	"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
	"joined with BOMs":    "\ufeff# nothing\n---\n\ufeff" + clean,
	"BOM":                 "\ufeff" + clean,
	"UTF-16LE":            wide(crlf(clean), unicode.LittleEndian),
	"UTF-16BE":            wide(clean, unicode.BigEndian),
	"empty documents":     "---\n---\n# nothing\n---\n" + clean + "...\n---\nnull\n---\n",
	"merge keys":          "<<: [{kind: ConfigMap}, {apiVersion: v1, kind: Pod, data: {old: x}}]\n" + clean[strings.Index(clean, "metadata"):],
	"anchors":             strings.Replace(clean, "app: web", "<<: [&labels {app: web}, *labels]", 1),
	"JSON":                cleanJSON,
	"JSON with escapes":   strings.NewReplacer("😀", `\ud83d\ude00`, "/", `\/`, " \"", "\n\t\"").Replace(cleanJSON),
	"JSON in UTF-16":      wide(cleanJSON, unicode.LittleEndian),
	"JSON in a YAML file": "# saved today\n" + cleanJSON,
	"JSON array":          "[" + cleanJSON + "]",
	"JSON List":           `{"apiVersion": "v1", "items": [` + cleanJSON + `], "kind": "List"}`,
	"JSON stream":         `{"apiVersion": "v1", "kind": "List", "items": []}` + "\n" + cleanJSON,
	"List":                listOf(asItem(clean)),
	"List in a List":      listOf(asItem(listOf(asItem(clean)))),
	"empty List":          listOf("") + "---\n" + clean,
	"typed list":          "apiVersion: v1\nkind: ConfigMapList\nitems:\n" + asItem(clean[strings.Index(clean, "metadata"):]),
	"server fields": strings.Replace(clean, "  labels:",
		"  resourceVersion: \"7\"\n  creationTimestamp: 2024-05-01T10:00:00Z\n  generation: 2\n  managedFields:\n  - manager: kubectl\n  labels:", 1),
}

func TestAnObjectReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	for form, saved := range savedForms {
		t.Run(form, func(t *testing.T) { NewWithT(t).Expect(asJSON(objectsOf(saved))).To(MatchJSON("[" + cleanJSON + "]")) })
	}
}

func TestWhereOnlyTextCanStandAValueIsWhatWasTyped(t *testing.T) {
	t.Chdir(t.TempDir())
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
	t.Chdir(t.TempDir())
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
	t.Chdir(t.TempDir())
	NewWithT(t).Expect(asJSON(objectsOf(head + "  labels: {size: &n 3}\nspec: {replicas: *n}"))).To(
		And(ContainSubstring(`"size":"3"`), ContainSubstring(`"replicas":3`)))
}

func TestAKindThatOnlyEndsInListIsOneObject(t *testing.T) {
	t.Chdir(t.TempDir())
	NewWithT(t).Expect(objectsOf("apiVersion: a.example/v1\nkind: AllowList\nmetadata: {name: a}\nitems:\n- 10.0.0.0/8\n")).To(
		HaveExactElements(HaveField("GetKind()", "AllowList")))
}

// bulky is an item that fills a piece, and ends in a text that keeps the empty lines after it.
var bulky = asItem(head + "data:\n  bulk: |+\n    " + strings.Repeat("x", minPieceBytes) + "\n")

func TestALargeListReadsInPiecesAsItDoesWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	items := bulky + "# a note\n" + asItem(head) + bulky + "\n" + asItem(clean)
	for saved, pieces := range map[string]int{
		listOf(items):       3,
		crlf(listOf(items)): 3,
		"apiVersion: v1\nkind: List\nitems:\n" + strings.TrimSpace(items):                  3,
		listOf(items) + "---\n" + head:                                                     1,
		listOf(asItem(head+"data: &data {a: b}") + items + asItem(head+"data: *data")):     1,
		"apiVersion: a.example/v1\nkind: AllowList\nmetadata: {name: a}\nitems:\n" + items: 1,
	} {
		g := NewWithT(t)
		whole, err := Parse("f.yaml", []byte(saved))
		g.Expect(err).To(Succeed())
		g.Expect(piecesOf([]byte(saved))).To(HaveLen(pieces))
		inPieces, err := objectsOf(saved)
		// On a failure, Equal would print megabytes.
		g.Expect(reflect.DeepEqual(inPieces, whole), err).To(BeTrue())
	}
}

func TestAFolderGivesItsManifestsAlone(t *testing.T) {
	g, dir, tree := NewWithT(t), t.TempDir(), fstest.MapFS{}
	for _, name := range []string{"a.yaml", "b.YML", "sub/c.json"} {
		tree[name] = &fstest.MapFile{Data: []byte(cleanJSON)}
	}
	for _, name := range []string{"README.md", "kustomization.yaml", "patches/a.yaml", "._a.yaml", "..data/a.yaml"} {
		tree[name] = &fstest.MapFile{Data: []byte("no object")}
	}
	g.Expect(os.CopyFS(dir, tree)).To(Succeed())
	g.Expect(os.Symlink(dir, filepath.Join(dir, "sub", "circle"))).To(Succeed())
	g.Expect(Objects(dir)).To(HaveLen(3))
}
