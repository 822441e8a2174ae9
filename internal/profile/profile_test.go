package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

const (
	configMap  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: sample\n  labels: {on: true}\ndata: {v: x}\n"
	deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: op}
spec: {template: {spec: {
  initContainers: [{name: migrate, image: "host.example:5000/team/tools@sha256:0"}],
  containers: [{name: manager, image: "controller:latest", env: [{name: LEVEL, value: info}]}, {name: proxy, image: "proxy:v1"}]}}}
`
	// Whatever a test appends to this starts on line 5.
	minimal = "operator:\n  command: [sh]\nwatches:\n  - sample: sample.yaml\n"
)

var files = map[string]string{
	"sample.yaml":   configMap,
	"off.yaml":      strings.Replace(configMap, "on: true", "on: false", 1),
	"node.yaml":     "{apiVersion: v1, kind: Node, metadata: {name: sample}}",
	"widget.yaml":   "{apiVersion: demo.example/v1, kind: Widget, metadata: {name: sample}}",
	"nameless.yaml": "# a comment\n---\napiVersion: v1\nkind: Secret\n",
	"scraped.yaml":  "apiVersion: v1 | |\nitems: | |\n- apiVersion: v1 | |\nkind: Pod | |\n",
	"deploy.yaml":   deployment,
	"kind.yaml":     "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnode: []\n",
	"kubeconfig":    `{apiVersion: v1, kind: Config, clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}], contexts: [{name: staging, context: {cluster: c}}]}`,

	"overlay/kustomization.yaml":  "resources: [absent.yaml]",
	"chart/Chart.yaml":            "{apiVersion: v2, name: chart, version: 1.0.0}",
	"chart/templates/deploy.yaml": "# {{ required \"a licence is needed\" .Values.licence }}\n" + deployment,
	"flat.yaml":                   "apiVersion: v1\nkind: Pod\nmetadata:\nname: a\nspec:\ncontainers:\nname: b\n",
}

func load(t *testing.T, text string) (*Profile, error) { return loadWith(t, text, Overrides{}) }

func loadWith(t *testing.T, text string, overrides Overrides) (*Profile, error) {
	writeFiles(t, nil)
	return loadText(t, text, overrides)
}

// writeFiles enters a new folder with the usual files, and more.
func writeFiles(t *testing.T, more map[string]string) {
	t.Chdir(t.TempDir())
	writeFilesIn(t, ".", files)
	writeFilesIn(t, ".", more)
}

func writeFilesIn(t testing.TB, dir string, contents map[string]string) {
	for name, content := range contents {
		path := filepath.Join(dir, name)
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
	}
}

func loadText(t *testing.T, text string, overrides Overrides) (*Profile, error) {
	NewWithT(t).Expect(os.WriteFile("p.yaml", []byte(text), 0o644)).To(Succeed())
	return Load("p.yaml", Options{Overrides: overrides, Checks: []string{"scope/created", "size/growth"}})
}

func TestAWrongProfileIsRefusedWithItsLineAndCause(t *testing.T) {
	sampled := func(name string) string { return strings.Replace(minimal, "sample.yaml", name, 1) }
	for text, message := range map[string]string{
		"":                                "p.yaml: a profile is one document, and this file is empty",
		"operator: {command: [sh]}":       "p.yaml:1: watches: at least one watch",
		"name:\u00a0a\nkind: Profile":     "p.yaml: not valid YAML: line 2: mapping values are not allowed",
		"```yaml\nname: a\n```":           "p.yaml: not valid YAML: found character that cannot start any token",
		"watches: []":                     "p.yaml:1: operator: a command is required",
		"operator:\n\tcommand: [sh]":      "p.yaml: not valid YAML: line 2: found character that cannot start any token",
		"operator: {command: sh -c ls}":   "p.yaml:1: operator.command: there is no program \"sh -c ls\"; no shell runs it, so write its words as a list: [sh, -c, ls]",
		"operator: {command: [./absent]}": "absent does not exist or is not executable",
		"operator:\n  command: [sh]\n  env: {KUBECONFIG: /home/me/.kube/config}": "p.yaml:3: operator.env.KUBECONFIG: it would lead the operator past the recorder",

		minimal + "    fliter: {}":                           `p.yaml:5: watches[0]: unknown key "fliter"; did you mean "filter"?`,
		minimal + "limits: {patchbytes: 1Ki}":                `p.yaml:5: limits: unknown key "patchbytes"; did you mean "patchBytes"?`,
		minimal + "limits: {window: 5}":                      "p.yaml:5: limits.window: 5 has no unit; write 5s",
		minimal + "limits: {patchBytes: 32KB}":               "p.yaml:5: limits.patchBytes: \"32KB\" is ambiguous",
		minimal + "limits: {patchBytes: 0}":                  "is not a size above zero",
		minimal + "limits: {edits: 0}":                       "p.yaml:5: limits.edits: growth cannot be told",
		minimal + "limits: {edits: many}":                    `expected a whole number, found "many"`,
		minimal + "watches: []":                              `p.yaml:5: key "watches" is already set on line 3`,
		minimal + "---\nname: second":                        "p.yaml:6: a second document",
		minimal + "apiVersion: handsoff/v3":                  "p.yaml:5: apiVersion",
		minimal + "cluster: {provider: locl}":                `did you mean "local"?`,
		minimal + "cluster: {version: latest}":               "p.yaml:5: cluster.version",
		minimal + "cluster: {kubeconfig: mine}":              "p.yaml:5: cluster.kubeconfig",
		minimal + "allow: [{resource: Pod}]":                 "p.yaml:5: allow[0].resource: name a resource in the lower-case plural",
		minimal + "allow: [{resource: pods, verbs: [pach]}]": `did you mean "patch"?`,
		minimal + "skip: [{check: size/grwth, reason: x}]":   `p.yaml:5: skip[0].check: unknown check "size/grwth"; did you mean "size/growth"?`,
		minimal + "skip: [{check: size}]":                    "a skip needs a reason",
		minimal + "bystanders: [scraped.yaml]":               `p.yaml:5: bystanders[0]: scraped.yaml: not valid YAML`,
		minimal + "bystanders: [flat.yaml]":                  "flat.yaml:7: key \"name\" is already set on line 4; check for lost indentation",
		minimal + "setup: [absent]":                          "p.yaml:5: setup[0]: absent: no such file or directory",

		minimal + "    filter: {}":                                             "p.yaml:5: watches[0].filter: it yields no decoy",
		minimal + "    filter: {names: ['*']}":                                 "it yields no decoy",
		minimal + "    filter: {expression: 'object.data.v == \"x\"'}":         "list objects that do under `excluded`",
		minimal + "    filter: {expression: 'object.data.v == \"y\"'}":         "it yields no control",
		minimal + "    filter: {labels: 'a=1,a=2'}":                            "it yields no control",
		minimal + "    filter:\n      labels: a = = b":                         `p.yaml:6: watches[0].filter.labels: cannot read "a = = b"`,
		minimal + "    filter:\n      anyOf:\n        - expression: 1 +":       "p.yaml:7: watches[0].filter.anyOf[0].expression: column",
		minimal + "    filter: {labels: on=true}\n    excluded: [sample.yaml]": "p.yaml:6: watches[0].excluded[0]: sample.yaml:1: ConfigMap sample passes the filter",
		minimal + "    filter: {labels: on=true}\n  - sample: sample.yaml":     "nothing that can be derived from \"label on=true\" fails every watch",
		minimal + "    change: data.v":                                         "is not a JSON pointer",
		minimal + "    change: /data/w":                                        "sample.yaml:1 has no field /data/w",
		minimal + "    change: {path: /data/v, values: [a, a]}":                "two different values",

		sampled("node.yaml") + "    filter: {namespaces: [a]}": "p.yaml:5: watches[0].filter.namespaces: the sample's kind is cluster-scoped",
		sampled("widget.yaml"):                                 "widget.yaml:1: demo.example/v1 Widget is not built in, and no file under `setup` defines it",
		sampled("nameless.yaml"):                               "nameless.yaml:3: this Secret has no metadata.name",
	} {
		t.Run(message, func(t *testing.T) {
			_, err := load(t, text)
			NewWithT(t).Expect(err).To(And(MatchError(ContainSubstring(message)), Satisfy(yamlfile.IsError)))
		})
	}
}

func TestLimitsOverrideEachOtherFromTheGeneralToTheSpecific(t *testing.T) {
	g := NewWithT(t)
	p, err := load(t, minimal+`    limits: {patchBytes: 2KiB, window: 1s}
limits:
  patchBytes: 1Ki
  updateBytes: 4096
  resources: {deployments.apps: {patchBytes: 3k}}
`)
	g.Expect(err).To(Succeed())
	g.Expect(p.Policy.Sizes(policy.NoWatch, "", "pods")).To(Equal(policy.Sizes{PatchBytes: 1024, UpdateBytes: 4096, AnnotationBytes: 65536}))
	g.Expect(p.Policy.Sizes(0, "", "pods").PatchBytes).To(BeEquivalentTo(2048))
	g.Expect(p.Policy.Sizes(0, "apps", "deployments").PatchBytes).To(BeEquivalentTo(3000))
	g.Expect(p.Policy.Pace(0)).To(Equal(policy.Pace{Edits: 30, Window: time.Second, Timeout: time.Minute}))
}

func TestAnExcludedObjectIsRenamedOnlyIfThatKeepsItsReason(t *testing.T) {
	for filterText, name := range map[string]string{
		`{expression: "object.metadata.labels.on == 'true'"}`: "sample-" + filter.Token,
		`{expression: "object.metadata.name != 'sample'"}`:    "sample",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			p, err := load(t, minimal+"    excluded: [off.yaml]\n    filter: "+filterText)
			g.Expect(err).To(Succeed())
			g.Expect(p.Watches[0].Decoys).To(HaveLen(1))
			g.Expect(p.Watches[0].Decoys[0].Object.GetName()).To(Equal(name))
		})
	}
}

func TestAProfileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = minimal + "    filter: {labels: {on: true}}\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for form, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\ufeff" + clean, "UTF-16": string(wide),
		"empty documents": "---\n# nothing\n---\n" + clean + "---\n",
		"anchors":         "operator: {command: sh, env: &on {on: true}}\nwatches: [{sample: sample.yaml, filter: {labels: {<<: *on}}}]",
		"JSON":            `{"operator": {"command": ["sh"]}, "watches": [{"sample": "sample.yaml", "filter": {"labels": "on=true"}}]}`,
	} {
		t.Run(form, func(t *testing.T) {
			g := NewWithT(t)
			p, err := load(t, text)
			g.Expect(err).To(Succeed())
			g.Expect(p.Watches[0].Control.Object.GetLabels()).To(Equal(map[string]string{"on": "true"}))
			g.Expect(p.Watches[0].Decoys).To(HaveLen(6))
		})
	}
}

func TestTheExampleProfilesLoad(t *testing.T) {
	g, programs := NewWithT(t), t.TempDir()
	for _, name := range []string{"go", "kopf", "node", "Reloader", "sample-controller", "kube-controller-manager"} {
		g.Expect(os.WriteFile(filepath.Join(programs, name), nil, 0o755)).To(Succeed())
	}
	t.Setenv("PATH", programs)

	paths, _ := filepath.Glob("../../examples/*/*.yaml")
	loaded := 0
	for _, path := range paths {
		// One that needs another project's checkout is held to the schema only.
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "kind: Profile") && !strings.Contains(string(text), "checkout/") {
			decoys := Not(BeEmpty())
			if !strings.Contains(string(text), "filter:") {
				decoys = BeEmpty()
			}
			g.Expect(Load(path, Options{})).To(HaveField("Watches", HaveEach(HaveField("Decoys", decoys))), path)
			loaded++
		}
	}
	g.Expect(loaded).To(BeNumerically(">=", 4))
}
