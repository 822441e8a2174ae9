//go:build bench

package cli

import (
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// BenchmarkSavedLedger runs `handsoff report` on 100,000 requests and on 1,000,000. Linear time is 10.
// Each is a patch that changes one of 1,000 objects, of which half are decoys and half are controls.
func BenchmarkSavedLedger(b *testing.B) {
	ledgerOf := func(requests int) string {
		s, refs := ledgertest.NewScript(b, "flooder"), make([]ledger.Ref, 1000)
		for i := range refs {
			refs[i] = s.Copy(ledgertest.Created, []ledger.Role{ledger.Decoy, ledger.Control}[i%2], fmt.Sprint("app-", i))
		}
		for i := range requests {
			s.Annotate(refs[i%len(refs)], fmt.Sprint("round ", i/len(refs)))
		}
		return s.Finish()
	}
	judge := func(dir string) (seconds, megabytes float64) {
		cmd, began := exec.Command("../../bin/bench/handsoff", "report", dir), time.Now()
		output, _ := cmd.CombinedOutput() // The exit code is checked.
		NewWithT(b).Expect(cmd.ProcessState.ExitCode()).To(Equal(session.ExitFail), string(output))
		usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
		return time.Since(began).Seconds(), float64(usage.Maxrss) * 1024 / 1e6
	}

	short, long := ledgerOf(100_000), ledgerOf(1_000_000)
	found := map[string][]float64{}
	for b.Loop() {
		shortTime, _ := judge(short)
		longTime, memory := judge(long)
		for unit, value := range map[string]float64{"x-time": longTime / shortTime, "s": longTime, "MB": memory} {
			found[unit] = append(found[unit], value)
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range found {
		b.ReportMetric(slices.Sorted(slices.Values(values))[len(values)/2], unit)
	}
}
