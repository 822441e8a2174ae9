package test

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/gomega"
)

const (
	formerMatchCase = "fault-keeps-writing-to-a-former-match"
	burstCase       = "fault-writes-30-times-for-one-edit"
)

// withBaselines has what must hold when the runs of some cases are judged again with a baseline.
var withBaselines = map[string]func(r *run, name string){
	formerMatchCase:            isCoveredByTheStoredOne,
	"collision-adopts-by-name": isCoveredByTheStoredOne,
	// In these three, one failure keeps other rules from finding more.
	"fault-tries-and-rbac-refuses":        isItsOwnBaseline,
	"coexist-replaces-what-has-a-sidecar": isItsOwnBaseline,
	"fault-writes-after-a-restart": func(r *run, name string) {
		isItsOwnBaseline(r, name)
		isCoveredByTheStoredOne(r, name)
	},

	"fault-writes-3-s-late": func(r *run, _ string) {
		r.Expect(r.judgeUnder(r.storedBaseline(formerMatchCase), 1)).To(ContainSubstring("and not for a decoy"))
	},
	"fault-sets-two-values-in-turn": func(r *run, _ string) {
		ofAnotherLoop := strings.ReplaceAll(r.storedBaseline(burstCase), "demo~1progress", "demo~1phase")
		r.Expect(r.judgeUnder(ofAnotherLoop, 1)).To(ContainSubstring("now it has none"))
	},
	"fault-stores-a-large-annotation": func(r *run, name string) {
		isCoveredByTheStoredOne(r, name)
		smaller := strings.Replace(r.storedBaseline(name), `"annotationBytes": `, `"annotationBytes": 1000, "was": `, 1)
		r.Expect(r.judgeUnder(smaller, 1)).To(ContainSubstring("a size or count of 1000"))
	},
	burstCase: func(r *run, name string) {
		isCoveredByTheStoredOne(r, name)
		atItsLimit := strings.Replace(r.storedBaseline(name), "{", `{"reason": "the run reached its limit of 5s",`, 1)
		r.Expect(r.judgeUnder(atItsLimit, 2)).To(ContainSubstring("its run was cut short"))
	},
}

func isCoveredByTheStoredOne(r *run, name string) { r.expectToBeCoveredBy(r.storedBaseline(name)) }

func isItsOwnBaseline(r *run, _ string) { r.expectToBeCoveredBy(r.artifact("report.json")) }

func (r *run) expectToBeCoveredBy(baseline string) {
	r.Expect(r.judgeUnder(baseline, 0)).To(And(ContainSubstring("KNOWN "), Not(ContainSubstring("GONE "))))
}

// storedBaseline returns a case's report.json as a release wrote it whose signatures have no role and no amount.
// The files never change: they stand for the baselines that users have committed.
func (r *run) storedBaseline(name string) string {
	return r.unpack(filepath.Join("baselines", name+".json.zst"))
}

func (r *run) unpack(path string) string {
	packed, err := os.ReadFile(path)
	r.Expect(err).To(Succeed())
	text, err := zstd.DecodeTo(nil, packed)
	r.Expect(err).To(Succeed(), path)
	return string(text)
}

func (r *run) judgeUnder(baseline string, wantCode int) string {
	r.write("baseline.json", baseline)
	return r.judgeAgain(wantCode, "--baseline", filepath.Join(r.Dir, "baseline.json"), "--artifacts", r.t.TempDir())
}
