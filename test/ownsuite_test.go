package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

var compiledOwnSuite = sync.OnceValues(func() (string, error) {
	path := filepath.Join(bin, "compiled", "ownsuite.test")
	if output, err := exec.Command("go", "-C", "../examples/ownsuite", "test", "-c", "-o", path).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

// inOwnSuite makes the run that of examples/ownsuite, with the run's profile.
func (r *run) inOwnSuite(only string, ginkgoFlags ...string) *run {
	compiled, err := compiledOwnSuite()
	r.Expect(err).To(Succeed())
	// Ginkgo runs a suite in the folder of its binary.
	suite := filepath.Join(r.Dir, "ownsuite.test")
	r.Expect(os.Symlink(compiled, suite)).To(Succeed())
	r.Path = filepath.Join(bin, "ginkgo")
	r.Args = append(append([]string{"ginkgo", "--no-color"}, ginkgoFlags...), suite, "--", "--only="+only)
	return r
}

func TestTheChecksInAnotherModulesSuite(t *testing.T) {
	t.Parallel()
	const few = "scope/preexisting,scope/created,size/neighbours,stamper"
	t.Run("pass in parallel, beside its own specs and checks", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, "operator: {command: [stamper]}\nwatches: [{sample: configmap.yaml, "+labelFilter+"}]\nlimits: {window: 1s}")
		r.inOwnSuite(few, "--procs=2").finish(0)
		r.Expect(r.output.String()).To(ContainSubstring("5 Passed | 0 Failed | 0 Pending | 1 Skipped"))
		r.Expect(r.report.with("pass")).To(ConsistOf("scope/preexisting", "scope/created", "stamper/only-hashes"))
		r.judgeAgain(0)
	})
	t.Run("fail the suite although a focus leaves only a skipped spec", func(t *testing.T) {
		t.Parallel()
		r := prepare(t, scenario{with: "after-restart,counter"}.profile()).inOwnSuite(few, "--focus=size/neighbours").finish(1)
		r.Expect(r.output.String()).To(ContainSubstring("the handsoff run is not a pass"))
		r.Expect(r.report.check("scope/created").messages()).To(ContainSubstring("is outside the filter"))
		r.Expect(r.report.check("stamper/only-hashes")).To(And(
			HaveField("Verdict", "fail"), HaveField("Summary", MatchRegexp(`expected only writes changing only .*\n.*PATCH configmaps .*ledger.jsonl:`)),
		))
		r.Expect(r.judgeAgain(1)).To(ContainSubstring("FAIL stamper/only-hashes"))
	})
	t.Run("fail on a wrong profile or selection, and let its own specs run", func(t *testing.T) {
		t.Parallel()
		for only, want := range map[string]string{few: `profile.yaml:1: unknown key "operater"`, "scop": `no check or family is called "scop"`} {
			r := prepare(t, "operater: {}").inOwnSuite(only).finish(1)
			r.Expect(r.output.String()).To(And(ContainSubstring(want), ContainSubstring("1 Passed | 1 Failed")))
			r.Expect(r.failures()).To(HaveKey("handsoff/run"))
		}
	})
}
