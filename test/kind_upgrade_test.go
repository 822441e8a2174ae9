//go:build kind

package test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestKindUpgradesAnOperatorInAPod(t *testing.T) {
	c := sharedCluster(t)
	defer c.expectToBeLeftAsItIs(t)()
	upgraded := scenario{with: "careful-webhook,hashes-its-release", release: "upgraded", values: "webhook: Fail", operator: fromRelease1}
	r := onKind(t, upgraded.profile(), "--reuse", c.name, "--only", "upgrade,scope/created").finish(1)
	r.Expect(r.report.with("fail", "error", "inconclusive")).To(ConsistOf("upgrade/workloads"))
	r.Expect(r.report.with("pass")).To(ContainElements("upgrade/decoys", "scope/created"))
	r.Expect(r.report.check("upgrade/workloads").messages()).To(MatchRegexp(`from faulty-earlier, faulty rolled Deployment \S+ by changing spec.template.`))
}
