package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// loadBeside is load with more files.
func loadBeside(t *testing.T, text string, more map[string]string) (*Profile, error) {
	writeFiles(t, more)
	return loadText(t, text, Overrides{})
}

func TestAProfilesSlipsAreNamed(t *testing.T) {
	bomb := "x-0: &f0 {labels: a}\n"
	for i := 1; i <= 5; i++ {
		bomb += fmt.Sprintf("x-%d: &f%[1]d {anyOf: [%s]}\n", i, strings.Repeat(fmt.Sprintf("*f%d,", i-1), 10))
	}
	for text, message := range map[string]string{
		"operator:\ncommand: [sh]":                         `p.yaml:2: key "command" has lost its indentation; it belongs under "operator" on line 1`,
		minimal + "filter: {labels: a}":                    `p.yaml:5: key "filter" has lost its indentation; it belongs under "watches" on line 3`,
		minimal + "    filter:\n    labels: a":             `p.yaml:6: watches[0]: key "labels" has lost its indentation; it belongs under "filter"`,
		minimal + "    filter:\n      labels:\n      a: b": `p.yaml:7: watches[0].filter: key "a" has lost its indentation; it belongs under "labels"`,
		minimal + "    filter:\n      names: [*-a]":        "p.yaml: not valid YAML: unknown anchor '-a'",
		minimal + "    filter: {names: [a], labels: }":     "p.yaml:5: watches[0].filter.labels: it is empty",
		bomb + minimal + "    filter: *f2":                 "it has 111 clauses with 0 values, and the limits are 100 and 1000",
		minimal + "limits: {edits: '12'}":                  `expected a whole number with no quotes, found "12"`,
		bomb + minimal + "    filter: *f5":                 "more than 10,000 settings",
	} {
		_, err := load(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)))
	}
}

func TestAMisspeltBuiltInKindIsNamed(t *testing.T) {
	_, err := loadBeside(t, minimal, map[string]string{"sample.yaml": strings.Replace(configMap, "ConfigMap", "Configmap", 1)})
	NewWithT(t).Expect(err).To(MatchError(HaveSuffix(`sample.yaml:1: v1 has no kind "Configmap"; did you mean "ConfigMap"?`)))
}

func TestAKeyOfItsOwnReplacesAMergedOneWhole(t *testing.T) {
	p, err := load(t, minimal+"    <<: {limits: {edits: 7, window: 1s}, passive: true}\n    limits: {edits: 010}")
	NewWithT(t).Expect(p, err).To(HaveField("Policy.Watches", HaveExactElements(And(
		HaveField("Passive", true), HaveField("Limits.Edits", 10), HaveField("Limits.Window", BeZero())))))
}

func TestALabelIsWhatWasTypedInFiltersSamplesAndEdits(t *testing.T) {
	for _, typed := range []string{"true", "1", "1.10", "010", "yes", "2024-05-01"} {
		for _, selector := range []string{"{v: %s}", "v=%s", "'v in (%s)'"} {
			g := NewWithT(t)
			p, err := loadBeside(t,
				strings.ReplaceAll(minimal+"    filter: {labels: "+selector+"}\n    change: {path: /metadata/labels/w, values: [%s, b]}", "%s", typed),
				map[string]string{"sample.yaml": strings.Replace(configMap, "on: true", "v: "+typed, 1)})
			g.Expect(err).To(Succeed())
			g.Expect(p.Watches[0]).To(And(
				HaveField("Adapted", ""),
				HaveField("Control.Object.GetLabels()", map[string]string{"v": typed}),
				HaveField("Change.Values", HaveExactElements(typed, "b")),
			))
		}
	}
}

func TestWhatAClusterAddedIsDroppedExceptFromADump(t *testing.T) {
	const (
		written = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort, ports: [{port: 80}]}}"
		stored  = `apiVersion: v1
kind: Service
metadata:
  name: a
  uid: 5f0c
  resourceVersion: "7"
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}
  ownerReferences: [{apiVersion: v1, kind: Node, name: gone, uid: 9a1b}]
  managedFields: [{manager: kubectl}]
spec: {type: NodePort, clusterIP: 10.0.0.7, clusterIPs: [10.0.0.7], ipFamilies: [IPv4], ports: [{port: 80, nodePort: 30080}]}
`
		profile = "operator: {command: [sh], rbac: [s.yaml]}\nsetup: [s.yaml]\nbystanders: [s.yaml]\n" +
			"watches: [{sample: s.yaml, filter: {labels: a}, excluded: [s.yaml]}]"
	)
	g := NewWithT(t)
	want, err := loadBeside(t, profile, map[string]string{"s.yaml": written})
	g.Expect(err).To(Succeed())
	got, err := loadBeside(t, profile, map[string]string{"s.yaml": stored})
	g.Expect(err).To(Succeed())
	g.Expect(got).To(And(HaveField("Watches", want.Watches), HaveField("Setup", want.Setup), HaveField("Operator.RBAC", want.Operator.RBAC)))
	g.Expect(got.Bystanders[0].GetOwnerReferences()).To(HaveLen(1))
}

func TestHelmValuesAreReadAsSavedAndSetAsTyped(t *testing.T) {
	const profile = watches + "operator: {helm: {chart: chart, values: [ci.yaml], set: {a: 1.10, b: 010, c: 2024-05-01, d: 0.5, e: true}}}"
	values, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("licence: né\r\n---\r\nf: two\r\n")
	g := NewWithT(t)
	p, err := loadBeside(t, profile, map[string]string{
		"ci.yaml": values,
		"chart/templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: all, labels: {v: {{ .Values.a }}}}\n" +
			"data: {values: {{ toJson .Values | quote }}}",
	})
	g.Expect(err).To(Succeed())
	rendered := p.Operator.Objects[0]
	g.Expect(rendered.GetLabels()).To(HaveKeyWithValue("v", "1.10"))
	text, _ := pointer.To("data", "values").Get(rendered.Object)
	g.Expect(text).To(MatchJSON(`{"licence": "né", "a": "1.10", "b": "010", "c": "2024-05-01", "d": 0.5, "e": true, "f": "two"}`))

	_, err = loadBeside(t, profile, map[string]string{"ci.yaml": "a: 1\nlicence: x\na: 2\n"})
	g.Expect(err).To(MatchError(ContainSubstring(`ci.yaml:3: key "a" is already set on line 1`)))
}

func TestNoToolWaitsOnAPipe(t *testing.T) {
	writeFiles(t, nil)
	NewWithT(t).Expect(syscall.Mkfifo("overlay/absent.yaml", 0o644)).To(Succeed())
	for _, operator := range []string{"kustomize: overlay", "helm: overlay/absent.yaml", "helm: {chart: chart, values: overlay/absent.yaml}"} {
		_, err := loadText(t, watches+"operator: {"+operator+"}", Overrides{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("absent.yaml: this is a pipe")))
	}
}

// A profile is refused as a mistake in a file, or else each control passes its watch and each decoy fails them all.
func FuzzLoad(f *testing.F) {
	for _, text := range shortForms {
		f.Add(text)
	}
	f.Add(minimal + "    filter: {namespaces: [team-*], excludeNamespaces: team-a, namespaceLabels: env=test, annotations: '!a'}\n" +
		"  - {sample: node.yaml, filter: {fields: 'metadata.name!=a,spec.unschedulable=false'}}")
	f.Add(minimal + "    filter: {expression: \"object.metadata.labels.on == 'true'\"}\n    excluded: [off.yaml]\nbystanders: node.yaml")
	// The fuzzer's own process must stay beside its corpus.
	dir := f.TempDir()
	writeFilesIn(f, dir, files)
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		t.Chdir(dir)
		g.Expect(os.WriteFile("p.yaml", []byte(text), 0o644)).To(Succeed())
		if leavesFolder("p.yaml") {
			t.Skip("it names a file that is not the test's")
		}
		p, err := loadText(t, text, Overrides{})
		if err != nil {
			g.Expect(err).To(Satisfy(yamlfile.IsError))
			return
		}
		for i, watch := range p.Watches {
			g.Expect(p.Matching(watch.Control.Subject)).To(ContainElement(i))
			if !watch.Filter.Empty() {
				g.Expect(watch.Decoys).NotTo(BeEmpty())
			}
			for _, decoy := range watch.Decoys {
				g.Expect(p.Matching(decoy.Subject)).To(BeEmpty())
			}
		}
	})
}

func leavesFolder(profile string) bool {
	var s spec
	if roots, _ := yamlfile.Documents(profile); len(roots) > 0 {
		_, _ = yamlfile.Decode(profile, roots[0], &s)
	}
	paths := slices.Concat(s.Setup, s.Bystanders, []string{s.Cluster.Config, s.Cluster.Kubeconfig})
	for _, watch := range s.Watches {
		paths = slices.Concat(paths, watch.Excluded, []string{watch.Sample})
	}
	for _, operator := range append(s.Neighbours, s.Operator) {
		paths = slices.Concat(paths, operator.RBAC, operator.Manifests, []string{operator.Kustomize})
		if operator.Helm != nil {
			paths = slices.Concat(paths, operator.Helm.Values, []string{operator.Helm.Chart})
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool { return path != "" && (!filepath.IsLocal(path) || path[0] == '~') })
}
