//go:build linux && amd64

package vdso_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/base/vdso"
)

// As a child, the test's program sleeps for an hour, and prints the times that have passed by its two clocks.
func TestMain(m *testing.M) {
	if os.Getenv("VDSO_SLEEPER") == "" {
		os.Exit(m.Run())
	}
	began := time.Now()
	fmt.Println("asleep")
	time.Sleep(time.Hour)
	fmt.Println(time.Since(began).Round(time.Hour), time.Since(began.Round(0)).Round(time.Hour))
}

func TestAProgramWakesOnceItsClockIsPastItsTimer(t *testing.T) {
	g := NewWithT(t)
	sleeper := exec.CommandContext(t.Context(), os.Args[0])
	sleeper.Env = append(os.Environ(), "VDSO_SLEEPER=1")
	output, err := sleeper.StdoutPipe()
	g.Expect(err).To(Succeed())
	g.Expect(sleeper.Start()).To(Succeed())
	lines := bufio.NewScanner(output)
	g.Expect(lines.Scan()).To(BeTrue())

	clock, err := vdso.Attach(process.ID(sleeper.Process.Pid))
	g.Expect(err).To(Succeed())
	defer clock.Close()
	var timer vdso.Timer
	g.Eventually(func() time.Duration {
		timer, _ = clock.NextTimer()
		return timer.Length
	}, "1m").Should(BeNumerically("~", time.Hour, time.Minute))

	g.Expect(clock.Set(48*time.Hour, 2*time.Hour)).To(Succeed())
	timer.Wake()
	g.Expect(lines.Scan()).To(BeTrue())
	g.Expect(lines.Text()).To(Equal("2h0m0s 48h0m0s"))

	g.Expect(sleeper.Wait()).To(Succeed())
	g.Expect(clock.Set(0, 2*time.Hour)).NotTo(Succeed(), "it has ended")
}
