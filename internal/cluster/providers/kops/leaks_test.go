package kops

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// expire moves the end of a claim into the past.
func expire(r *run) {
	path := filepath.Join(r.bench.store, r.claim.name, "config")
	text, err := os.ReadFile(path)
	r.bench.Expect(err).To(Succeed())
	year := r.claim.expires.UTC().Format("2006-")
	r.bench.Expect(os.WriteFile(path, []byte(strings.ReplaceAll(string(text), year, "2001-")), 0o600)).To(Succeed())
}

// kill does to a run what the kernel does when its process dies.
func kill(r *run) { r.claim.lock.release(false) }

func moveToAnotherMachine(r *run) { r.bench.setenv("XDG_STATE_HOME=" + r.bench.t.TempDir()) }

func with(variable string) func(*run) { return func(r *run) { r.bench.setenv(variable) } }

func rewrite(old, replacement string) func(*run) {
	return func(r *run) {
		path := filepath.Join(r.bench.store, r.claim.name, "config")
		text, err := os.ReadFile(path)
		r.bench.Expect(text, err).To(ContainSubstring(old))
		r.bench.Expect(os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)).To(Succeed())
	}
}

func TestOnlyThisJobsFinishedRunsAreCleared(t *testing.T) {
	type events []func(*run)
	for name, test := range map[string]struct {
		job     string
		keep    bool
		then    events
		cleared bool
	}{
		"killed here":                {job: "a", then: events{kill}, cleared: true},
		"killed here, with no job":   {then: events{kill}, cleared: true},
		"expired elsewhere":          {job: "a", then: events{moveToAnotherMachine, expire}, cleared: true},
		"running here":               {job: "a"},
		"running here past its time": {job: "a", then: events{expire}},
		"perhaps running elsewhere":  {job: "a", then: events{moveToAnotherMachine}},
		"kept":                       {job: "a", keep: true, then: events{kill, expire}},
		"another job's":              {job: "a", then: events{kill, expire, with("JOB_NAME=b")}},
		"a job's, seen by a person":  {job: "a", then: events{kill, expire, with("JOB_NAME=")}},
		"another person's":           {then: events{kill, expire, with("USER=other")}},
		"in another project":         {job: "a", then: events{kill, expire, with("HANDSOFF_KOPS_PROJECT=leased-2")}},
		"named alike, with no mark":  {job: "a", then: events{kill, expire, rewrite(jobMark, "other")}},
		"a copy of the job's":        {job: "a", then: events{kill, expire, rewrite(clusterMark+`":"`, clusterMark+`":"original-`)}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newStandinBench(t, "STANDIN_KOPS_FAIL=create", "HANDSOFF_KOPS_PROJECT=leased-1", "JOB_NAME="+test.job)
			earlier, later := b.newRun(gceSpec), b.newRun(gceSpec)
			earlier.Keep = test.keep
			b.Expect(earlier.up()).To(MatchError(HavePrefix("kops create failed")))
			for _, event := range test.then {
				event(earlier)
			}

			b.Expect(later.up()).To(MatchError(HavePrefix("kops create failed")))
			b.Expect(later.Down()).To(Succeed())
			if test.cleared {
				b.Expect(b.clusters()).To(BeEmpty())
				b.Expect(later.progress[0]).To(HavePrefix("deleting " + earlier.claim.name))
			} else {
				b.Expect(b.clusters()).To(ConsistOf(earlier.claim.name))
			}
		})
	}
}

func TestALeakThatStaysEndsTheRunBeforeItAddsAnother(t *testing.T) {
	b := newStandinBench(t, "STANDIN_KOPS_FAIL=create,delete")
	earlier, later := b.newRun(awsSpec), b.newRun(awsSpec)
	b.Expect([]error{earlier.up(), earlier.Down()}).To(HaveEach(HaveOccurred()))

	err := later.up()
	b.Expect(err).To(MatchError(HavePrefix("an earlier run's cluster " + earlier.claim.name + " was not deleted")))
	b.Expect(later.Down()).To(Succeed())
	b.Expect(b.clusters()).To(ConsistOf(earlier.claim.name))
	b.paste(err.Error(), "finish with: ", t.TempDir())
	b.Expect(b.clusters()).To(BeEmpty())
}
