//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const dumpedPod = `- apiVersion: v1
  kind: Pod
  metadata:
    namespace: team-%d
    name: web-%d
    labels: {app: web, pod-template-hash: 7d9f6c5b8}
    annotations: {cni.example/address: 192.0.2.20/32}
  spec:
    containers:
    - {name: web, image: "example.invalid/web:v1", args: [--listen=:8080], resources: {requests: {cpu: 100m}}}
  status: {phase: Running, podIP: 192.0.2.20}
`

// withPods returns the profile's line for a dump of so many, a hundred to a namespace.
func withPods(b *testing.B, count int) string {
	var dump strings.Builder
	dump.WriteString("apiVersion: v1\nkind: List\nitems:\n")
	for i := range count {
		fmt.Fprintf(&dump, dumpedPod, i/100, i)
	}
	path := filepath.Join(b.TempDir(), "dump.yaml")
	NewWithT(b).Expect(os.WriteFile(path, []byte(dump.String()), 0o644)).To(Succeed())
	return fmt.Sprintf("bystanders: [%q]\n", path)
}

// BenchmarkBystanders compares 10,000 pods with 1,000, for an operator that is sent them all.
func BenchmarkBystanders(b *testing.B) {
	few, many := withPods(b, 1_000), withPods(b, 10_000)
	for name, expect := range map[string]func(*run) *run{
		"cached":          (*run).mustPass,
		"late-first-list": func(r *run) *run { return r.mustFail("scope") },
	} {
		b.Run(name, func(b *testing.B) {
			found := figures{}
			for b.Loop() {
				small := expect(byHandsoff(b, faultyProfile(name, pods)+few).finishWatchingMemory())
				large := expect(byHandsoff(b, faultyProfile(name, pods)+many).finishWatchingMemory())
				found.add("x-time", large.took.Seconds()/small.took.Seconds())
				found.add("x-memory", large.peak/small.peak)
				found.add("s", large.took.Seconds())
				found.add("MB", large.peak/megabyte)
			}
			found.report(b)
		})
	}
}

const kindOfItsOwn = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kind%[1]ds.demo.example}
spec:
  group: demo.example
  scope: Namespaced
  names: {plural: kind%[1]ds, kind: Kind%[1]d}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {text: {type: string}}}}}}}
`

// withWatches returns the profile of an operator that makes a child for each object of so many kinds.
func withWatches(b *testing.B, count int) string {
	dir := b.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		NewWithT(b).Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
		return path
	}
	var crds, flags, watches string
	for i := range count {
		sample := write(fmt.Sprint(i, ".yaml"), fmt.Sprintf("{apiVersion: demo.example/v1, kind: Kind%d, metadata: {name: sample}, spec: {text: one}}", i))
		crds += fmt.Sprintf(kindOfItsOwn, i)
		flags += fmt.Sprintf(", --resource=kind%ds.v1.demo.example", i)
		watches += fmt.Sprintf("- {sample: %q, filter: {labels: demo/managed=true}}\n", sample)
	}
	return fmt.Sprintf("name: faulty\noperator: {command: [faulty, --labels=demo/managed=true, --with=child, --with=watches-children%s]}\nsetup: [%q]\nwatches:\n%s",
		flags, write("crds.yaml", crds), watches)
}

// BenchmarkWatches compares ten watches with one.
func BenchmarkWatches(b *testing.B) {
	found := figures{}
	for b.Loop() {
		one := byHandsoff(b, withWatches(b, 1)).finish().mustPass()
		ten := byHandsoff(b, withWatches(b, 10)).finishWatchingMemory().mustPass()
		found.add("x-time", ten.took.Seconds()/one.took.Seconds())
		found.add("s-one", one.took.Seconds())
		found.add("s-ten", ten.took.Seconds())
		found.add("cpu-s-ten", ten.cpuTime().Seconds())
		found.add("MB", ten.peak/megabyte)
	}
	found.report(b)
}

// BenchmarkFlood compares long windows with short ones, for an operator that goes flat out. Flat memory is 1.
func BenchmarkFlood(b *testing.B) {
	for name, flood := range map[string]struct {
		short, long string
		expect      func(*run) *run
	}{
		// etcd drops its log every 100 entries, and the short run must get that far to show the peak.
		"floods-patches": {"20s", "60s", func(r *run) *run { return r.mustFail("size") }},
		"floods-log":     {"5s", "20s", func(r *run) *run { return r.mustFail("quiet") }},
	} {
		b.Run(name, func(b *testing.B) {
			withWindow := func(window string) *run {
				return flood.expect(byHandsoff(b, faultyProfile(name, configMaps)+"limits: {window: "+window+"}").finishWatchingMemory())
			}
			found := figures{}
			for b.Loop() {
				short, long := withWindow(flood.short), withWindow(flood.long)
				NewWithT(b).Expect(long.report.Notes).To(ContainElement(MatchRegexp("reached its cap|leaves out")))
				found.add("x-memory", long.peak/short.peak)
				found.add("MB", long.peak/megabyte)
				found.add("artifacts-MB", long.artifactBytes()/megabyte)
			}
			found.report(b)
		})
	}
}
