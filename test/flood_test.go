package test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFloodOfPatchesFailsAndTheReportSaysWhatWasCut(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "floods-patches", limits: "window: 3s"}.profile(), "--only", "size/request,quiet/idle").finish(1)
	r.Expect(r.report.with("fail")).To(ContainElement("size/request"))
	r.Expect(r.report.Notes).To(ContainElement(ContainSubstring("the ledger reached its cap on content")))
	r.Expect(len(r.artifact("ledger.jsonl"))).To(BeNumerically("<", 24<<20))
}

func TestAFloodedLogIsASpinAndTheReportSaysWhatWasCut(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "floods-log", limits: "window: 1s"}.profile(), "--only", "scope/created").finish(1)
	r.Expect(r.report.with("fail")).To(ConsistOf("quiet/idle"))
	r.Expect(r.report.Notes).To(ContainElement(HavePrefix("logs/faulty.log leaves out about")))
	r.Expect(len(r.artifact("logs/faulty.log"))).To(BeNumerically("<=", 6<<20))
}

func TestAWriteThatComesLongAfterTheControlsIsCaughtAmongManyBystanders(t *testing.T) {
	t.Parallel()
	late := scenario{with: "late-first-list", limits: "window: 100ms", more: "bystanders: [many.yaml]"}
	r := prepare(t, late.profile(), "--only", "scope/bystanders")
	var dump strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&dump, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: settings-%d}}\n", i)
	}
	r.write("many.yaml", dump.String())
	r.Expect(r.finish(1).report.with("fail")).To(ConsistOf("scope/bystanders"))
}
