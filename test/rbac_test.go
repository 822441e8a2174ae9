package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// exampleProfile runs the correct example with the roles in that file.
func exampleProfile(roles string) string {
	return "name: stamper\noperator: {command: [stamper, --leader-namespace=stamper-system], rbac: [" + roles + "]}\n" +
		"watches: [{sample: configmap.yaml, change: /data/greeting, " + labelFilter + "}]\nlimits: {window: 1s}"
}

func exampleRoles(t *testing.T) string {
	path, err := filepath.Abs("../examples/stamper/config/base/rbac.yaml")
	NewWithT(t).Expect(err).To(Succeed())
	return path
}

// notForTheExample need a neighbour, a Secret, a workload, a companion or an earlier release.
var notForTheExample = []string{
	"size/neighbours", "secret/writes", "secret/logs", "coexist/autoscaler", "coexist/admission", "coexist/rollout-restart",
	"failure/companion", "upgrade/decoys", "upgrade/workloads",
}

func TestTheExamplePassesTheDefaultChecks(t *testing.T) {
	t.Parallel()
	r := newRun(t, exampleProfile(exampleRoles(t))).finish(0)
	isDeep := func(id string) bool { return strings.HasPrefix(id, "deep/") }
	r.Expect(slices.DeleteFunc(r.report.with("skip", "warn"), isDeep)).To(ConsistOf(notForTheExample))
	r.Expect(r.report.with("pass")).NotTo(ContainElement(Satisfy(isDeep)))
}

func TestTheExamplePassesEverythingAndThenWithTheRolesThatTheRunWrote(t *testing.T) {
	t.Parallel()
	r := prepare(t, exampleProfile(exampleRoles(t)), "--deep").finish(0)
	r.Expect(r.report.with("skip", "warn")).To(ConsistOf(append([]string{"deep/fields", "deep/late-companion", "deep/failing-pods", "deep/admission"}, notForTheExample...)))
	r.Expect(r.output.String()).To(MatchRegexp(`to try, from seed \d+`))

	least := prepare(t, exampleProfile("least-rbac.yaml"))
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
