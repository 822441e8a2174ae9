package profile

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

const (
	repository = "../../"
	schemaFile = repository + "docs/profile.schema.json"
)

var update = flag.Bool("update", false, "write docs/profile.schema.json anew")

var compiledSchema = sync.OnceValue(func() *jsonschema.Schema {
	text, _ := Schema()
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	_ = compiler.AddResource("urn:profile", document)
	return compiler.MustCompile("urn:profile")
})

// checkBySchema reads YAML 1.2, as an editor does.
func checkBySchema(text string) error {
	var profile any
	if err := yaml.Unmarshal([]byte(text), &profile); err != nil {
		return err
	}
	return compiledSchema().Validate(profile)
}

func TestTheSchemaFileIsCurrent(t *testing.T) {
	g := NewWithT(t)
	text, err := Schema()
	g.Expect(err).To(Succeed())
	if *update {
		g.Expect(os.WriteFile(schemaFile, text, 0o644)).To(Succeed())
	}
	g.Expect(os.ReadFile(schemaFile)).To(Equal(text), "run: go test ./internal/profile -run TestTheSchemaFile -update")
}

func TestEachKeyThatTheLoaderReadsIsDescribed(t *testing.T) {
	read := map[string]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		for _, field := range yamlfile.Fields(t) {
			if name := keyName(t, field); !read[name] {
				read[name] = true
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[spec]())

	g := NewWithT(t)
	for name := range read {
		g.Expect(keys[name].says).To(HaveSuffix("."), "describe %q in keys.go", name)
	}
	g.Expect(slices.Collect(maps.Keys(keys))).To(HaveEach(BeKeyOf(read)))
}

func TestTheSchemaPassesTheProfilesOfTheExamplesAndTheDocs(t *testing.T) {
	g, profiles := NewWithT(t), map[string]string{}
	examples, _ := filepath.Glob(repository + "examples/*/*.yaml")
	pages, _ := filepath.Glob(repository + "docs/*.md")
	codeBlock := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	for _, path := range slices.Concat(examples, pages, []string{repository + "README.md"}) {
		text, err := os.ReadFile(path)
		g.Expect(err).To(Succeed())
		blocks := [][]string{{"", string(text)}}
		if filepath.Ext(path) == ".md" {
			blocks = codeBlock.FindAllStringSubmatch(string(text), -1)
		}
		for _, block := range blocks {
			if lines := "\n" + block[1]; strings.Contains(lines, "\noperator:") && strings.Contains(lines, "\nwatches:") {
				profiles[block[1]] = path
			}
		}
	}
	g.Expect(len(profiles)).To(BeNumerically(">=", 12))
	for text, path := range profiles {
		g.Expect(checkBySchema(text)).To(Succeed(), path)
	}
}

// shortForms are profiles that lean on what the loader forgives.
var shortForms = []string{
	"operator: {command: sh, env: {A: 1, B: true, C: }}\nwatches: [{sample: sample.yaml, change: /data/v}]",
	"x-on: &on {on: true}\n$schema: profile.schema.json\n" + minimal + "    filter: {labels: *on, names: app-*}\n    excluded: off.yaml",
	minimal + "    filter: {anyOf: [{labels: on}, {anyOf: [{fields: {data.v: 1}}]}]}\n    change: {path: /data/w, values: [1, b]}",
	minimal + "    heartbeats: [{path: /status/at, every: 1m30s}]\nlimits:\nsetup:\ncluster: {version: 1.30}",
	minimal + "limits: {patchBytes: 32KiB, updateBytes: 32768, edits: 6, resources: {pods: {patchBytes: 1 Ki}}}",
	minimal + "allow: [{resource: '*', verbs: patch}]\nskip: [{check: size, reason: later}]",
	watches + "operator: {helm: {chart: chart, set: {licence: [1]}}}",
	watches + "operator: {command: sh, manifests: deploy.yaml, webhooks: false}",
}

func TestTheSchemaPassesTheShortFormsThatLoad(t *testing.T) {
	for _, text := range shortForms {
		_, err := load(t, text)
		NewWithT(t).Expect(err).To(Succeed(), text)
		NewWithT(t).Expect(checkBySchema(text)).To(Succeed(), text)
	}
}

func TestTheSchemaAndTheLoaderBothRefuseAWrongProfile(t *testing.T) {
	for text, place := range map[string]string{
		"operator: {command: [sh]}":                       "missing property 'watches'",
		"operator: {command: [sh]}\nwatches: []":          "/watches",
		watches + "operator: {env: {A: b}}":               "/operator",
		watches + "operator: {kustomize: a, helm: chart}": "/operator",
		watches + "operator: {helm: {values: [a.yaml]}}":  "/operator/helm",
		minimal + "  - {passive: true}":                   "/watches/1",
		minimal + "    fliter: {}":                        "'fliter' not allowed",
		minimal + "    passive: maybe":                    "/watches/0/passive",
		minimal + "    change: data.v":                    "/watches/0/change",
		minimal + "    heartbeats: [{path: /a}]":          "/watches/0/heartbeats/0",
		minimal + "    filter: {labels: [a]}":             "/watches/0/filter/labels",
		minimal + "    filter: {anyOf: [{name: a}]}":      "/watches/0/filter/anyOf/0",
		minimal + "apiVersion: handsoff/v3":               "/apiVersion",
		minimal + "cluster: {provider: minikube}":         "/cluster/provider",
		minimal + "cluster: {version: latest}":            "/cluster/version",
		minimal + "limits: {window: 5}":                   "/limits/window",
		minimal + "limits: {patchBytes: 32KB}":            "/limits/patchBytes",
		minimal + "limits: {patchBytes: 0}":               "/limits/patchBytes",
		minimal + "limits: {edits: 5}":                    "/limits/edits",
		minimal + "allow: [{resource: Pod}]":              "/allow/0/resource",
		minimal + "allow: [{resource: a, verbs: [get]}]":  "/allow/0/verbs/0",
		minimal + "skip: [{check: size}]":                 "/skip/0",
	} {
		_, err := load(t, text)
		NewWithT(t).Expect(err).To(HaveOccurred(), text)
		NewWithT(t).Expect(checkBySchema(text)).To(MatchError(ContainSubstring(place)), text)
	}
}
