package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/gomega"
)

// storedBaseline returns a case's report.json as a release wrote it whose signatures have no role and no amount.
// The files never change: they stand for the baselines that users have committed.
func storedBaseline(t *testing.T, name string) string {
	packed, err := os.ReadFile(filepath.Join("baselines", name+".json.zst"))
	NewWithT(t).Expect(err).To(Succeed())
	text, err := zstd.DecodeTo(nil, packed)
	NewWithT(t).Expect(err).To(Succeed())
	return string(text)
}

// judgeUnder judges a case's recording with a baseline.
func judgeUnder(t *testing.T, name, baseline string, wantCode int) string {
	r := newCall(t, "report", "_artifacts", "--baseline", "baseline.json")
	recording{name: name}.unpack(r)
	r.write("baseline.json", baseline)
	r.expectExitCode(wantCode)
	return r.output.String()
}

const (
	formerMatchCase = "fault-keeps-writing-to-a-former-match"
	burstCase       = "fault-writes-30-times-for-one-edit"
	annotationCase  = "fault-stores-a-large-annotation"
)

func TestAStoredBaselineCoversItsCauses(t *testing.T) {
	t.Parallel()
	for _, name := range []string{formerMatchCase, burstCase, annotationCase, "collision-adopts-by-name", "fault-writes-after-a-restart"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			NewWithT(t).Expect(judgeUnder(t, name, storedBaseline(t, name), 0)).To(And(ContainSubstring("KNOWN "), Not(ContainSubstring("GONE "))))
		})
	}
}

func TestAStoredBaselineCoversNoMore(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	g.Expect(judgeUnder(t, "fault-writes-3-s-late", storedBaseline(t, formerMatchCase), 1)).To(ContainSubstring("and not for a decoy"))

	ofAnotherLoop := strings.ReplaceAll(storedBaseline(t, burstCase), "demo~1progress", "demo~1phase")
	g.Expect(judgeUnder(t, "fault-sets-two-values-in-turn", ofAnotherLoop, 1)).To(ContainSubstring("now it has none"))

	smaller := strings.Replace(storedBaseline(t, annotationCase), `"annotationBytes": `, `"annotationBytes": 1000, "was": `, 1)
	g.Expect(judgeUnder(t, annotationCase, smaller, 1)).To(ContainSubstring("a size or count of 1000"))

	atItsLimit := strings.Replace(storedBaseline(t, burstCase), "{", `{"reason": "the run reached its limit of 5s",`, 1)
	g.Expect(judgeUnder(t, burstCase, atItsLimit, 2)).To(ContainSubstring("its run was cut short"))
}
