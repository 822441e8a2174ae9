package test

import (
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
)

// coreFaults names a planted fault of each family.
var coreFaults = map[string]string{
	"scope":     "fault-writes-after-a-restart",
	"size":      "fault-patches-a-journal-that-names-the-large-control",
	"quiet":     "fault-is-woken-by-its-own-timestamp-in-status",
	"preserve":  "fault-adds-its-finalizer-with-no-lock",
	"residue":   "fault-leaves-its-finalizer-on-a-former-match",
	"secret":    "fault-logs-a-secret",
	"restart":   "fault-misses-what-changed-while-it-was-down",
	"events":    "fault-posts-30-events-for-one-change",
	"rbac":      "fault-lists-across-the-cluster-although-confined-to-a-namespace",
	"collision": "collision-adopts-by-name",
	"coexist":   "coexist-replaces-what-has-a-sidecar",
	"failure":   "failure-needs-its-credentials-to-let-go",
	"churn":     "churn-keeps-a-history-of-its-metadata",
	"resync":    "resync-stamps-the-time",
	"reads":     "reads-lists-secrets-when-any-changes",
	"upgrade":   "upgrade-hashes-its-release-into-the-pod-template",
	"repair":    "repair-misses-a-deleted-child",
	"input":     "input-puts-the-name-in-a-label",
	"deep":      "deep-never-retries",
}

func TestCases(t *testing.T) {
	t.Parallel()
	for name, c := range allCases(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, c.profile(), c.args...)
			if c.canShareACluster() {
				r.useSharedCluster()
			}
			c.expect(r.finish(c.code))
			for family, core := range coreFaults {
				if core == name {
					r.Expect(r.report.with(worstVerdict(family))).To(ContainElement(HavePrefix(family + "/")))
				}
			}
			if expect := withBaselines[name]; expect != nil {
				expect(r, name)
			}
		})
	}
}

func worstVerdict(family string) string {
	if family == "reads" {
		return "warn"
	}
	return "fail"
}

func TestEachFamilyHasACoreFault(t *testing.T) {
	t.Parallel()
	g, cases := NewWithT(t), allCases(t)
	list := newCall(t, "list")
	list.expectExitCode(0)
	families := regexp.MustCompile(`(?m)^([a-z]+)/`).FindAllStringSubmatch(list.output.String(), -1)
	g.Expect(families).NotTo(BeEmpty())
	for _, match := range families {
		g.Expect(cases).To(HaveKey(coreFaults[match[1]]), match[1])
	}
	for name := range withBaselines {
		g.Expect(cases).To(HaveKey(name))
	}
}
