package test

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

// coreFaults names a planted fault of each family. `make test-core` runs these live.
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
	"deep":      "deep-never-retries",
}

// quickFaults are the two that run under -short.
var quickFaults = []string{coreFaults["scope"], coreFaults["secret"]}

func isCore(name string) bool { return slices.Contains(slices.Collect(maps.Values(coreFaults)), name) }

func TestLiveFaultOfEachFamily(t *testing.T) {
	t.Parallel()
	for name, c := range allCases(t) {
		if isCore(name) {
			t.Run(name, func(t *testing.T) { c.runLive(t, name) })
		}
	}
}

// This one is not parallel, so that its longest case starts before all others.
func TestLiveOtherCases(t *testing.T) {
	for name, c := range allCases(t) {
		if !isCore(name) {
			t.Run(name, func(t *testing.T) { c.runLive(t, name) })
		}
	}
}

func (c testCase) runLive(t *testing.T, name string) {
	if testing.Short() && !slices.Contains(quickFaults, name) {
		t.Skip("`make test-live` runs this")
	}
	r := newRun(t, c.profile(), c.args...)
	if c.startsEarly {
		r.Expect(r.Start()).To(Succeed())
	}
	t.Parallel()
	// The ledger of a run on a shared cluster names that cluster's folder, so it makes no recording.
	if c.canShareACluster() && !*record {
		r.useSharedCluster()
	}

	r.finish(c.code)
	c.expect(r)
	if c.expectLive != nil {
		c.expectLive(r)
	}
	if *record {
		recordingOf(name, c).save(r)
	}
}

func TestEachFamilyHasACoreFault(t *testing.T) {
	t.Parallel()
	g, cases := NewWithT(t), allCases(t)
	list := newCall(t, "list")
	list.expectExitCode(0)
	families := regexp.MustCompile(`(?m)^([a-z]+)/`).FindAllStringSubmatch(list.output.String(), -1)
	g.Expect(families).NotTo(BeEmpty())
	for _, match := range families {
		g.Expect(coreFaults).To(HaveKey(match[1]))
	}
	for family, name := range coreFaults {
		g.Expect(cases).To(HaveKey(name))
		worst := "fail "
		if family == "reads" {
			worst = "warn "
		}
		g.Expect(recordingOf(name, cases[name]).storedVerdicts(t)).To(ContainElement(HavePrefix(worst+family+"/")), name)
	}
}
