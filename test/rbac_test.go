package test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheExamplePassesEverythingAndThenWithTheRolesThatTheRunWrote(t *testing.T) {
	t.Parallel()
	profile := func(roles string) string {
		return "name: stamper\noperator: {command: [stamper, --leader-namespace=stamper-system], rbac: [" + roles + "]}\n" +
			"watches: [{sample: configmap.yaml, change: /data/greeting, " + labelFilter + "}]\nlimits: {window: 1s}"
	}
	own, err := filepath.Abs("../examples/stamper/config/base/rbac.yaml")
	r := prepare(t, profile(own), "--deep")
	r.Expect(err).To(Succeed())
	r.finish(0)
	r.Expect(r.report.with("skip", "warn")).To(ConsistOf("size/neighbours", "secret/writes", "secret/logs"))
	r.Expect(r.output.String()).To(MatchRegexp(`injecting faults from seed \d+`))

	least := prepare(t, profile("least-rbac.yaml"))
	least.Expect(os.WriteFile(filepath.Join(least.Dir, "least-rbac.yaml"), []byte(r.artifact("least-rbac.yaml")), 0o644)).To(Succeed())
	least.finish(0)
	least.Expect(least.report.with("pass")).To(ContainElements("rbac/refused", "rbac/unused"))
	least.Expect(least.artifact("least-rbac.yaml")).To(Equal(r.artifact("least-rbac.yaml")))
}

func TestUnusedGrantsWarnAndADeclaredRefusalIsShown(t *testing.T) {
	t.Parallel()
	confined := confined("lists-everywhere")
	confined.more = "refusals: [{resource: configmaps, verbs: [list], reason: probes its reach}]"
	r := prepare(t, confined.profile(), "--only", "rbac").finish(0)
	r.Expect(r.report.check("rbac/unused")).To(And(HaveField("Verdict", "warn"),
		HaveField("Summary", "Role shop/shopkeeper grants what faulty never used: delete on configmaps; get on *.apps")))
	r.Expect(r.artifact("junit_handsoff.xml")).To(ContainSubstring("refusals: {resource: configmaps, verbs: [list]} (probes its reach)"))
	r.Expect(r.artifact("least-rbac.yaml")).To(And(ContainSubstring("namespace: shop"), Not(ContainSubstring("ClusterRole"))))
}
