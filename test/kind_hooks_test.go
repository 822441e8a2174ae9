//go:build kind

package test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestKindRunsAChartsHooksAndDoesNotBlameTheOperatorForThem(t *testing.T) {
	c := sharedCluster(t)
	r := onKind(t, scenario{
		release: "hooked", values: "hooks: true", flags: labelFlag + " --resource=gizmos.v1.hooks.example",
		watches: "{sample: gizmo.yaml, " + labelFilter + "}",
	}.profile(), "--reuse", c.name, "--only", "scope/preexisting")
	r.write("gizmo.yaml", "{apiVersion: hooks.example/v1, kind: Gizmo, metadata: {name: sample}, spec: {colour: red}}")

	dir := t.TempDir()
	r.Expect(execute("env", "CGO_ENABLED=0", "go", "build", "-o", filepath.Join(dir, "operator"), "./hook")).Error().To(Succeed())
	r.Expect(execute("cp", "../examples/Dockerfile", dir)).Error().To(Succeed())
	r.Expect(execute("docker", "build", "--tag", "hook:dev", dir)).Error().To(Succeed())

	r.finish(0)
	r.Expect(r.report.with("pass")).To(ContainElement("scope/preexisting"))
	r.Expect(r.artifact("logs/faulty-post-install.log")).To(MatchRegexp(`annotated ([2-9]|\d\d+) gizmos`))
	r.Expect(r.artifact("ledger.jsonl")).To(And(ContainSubstring(`"faulty-pre-install"`), ContainSubstring(`"faulty-post-install"`)))
	r.Eventually(c.Discovery().ServerGroups, "1m").ShouldNot(HaveField("Groups", ContainElement(HaveField("Name", "hooks.example"))), "the CRD")
}
