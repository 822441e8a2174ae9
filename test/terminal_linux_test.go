package test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
)

const terminalWidth = 50

// finishOnTerminal is finish in the foreground of a narrow terminal.
func (r *run) finishOnTerminal(wantCode int, variables ...string) string {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	r.Expect(err).To(Succeed())
	defer master.Close()
	fd := int(master.Fd())
	r.Expect(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)).To(Succeed())
	r.Expect(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: terminalWidth})).To(Succeed())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	r.Expect(err).To(Succeed())
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	r.Expect(err).To(Succeed())

	r.Stdin, r.Stdout, r.Stderr, r.SysProcAttr = device, device, device, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	r.Env = append(append(r.Env, "TERM=xterm", "NO_COLOR="), variables...)
	r.Expect(r.Start()).To(Succeed())
	r.Expect(device.Close()).To(Succeed())
	_, _ = io.Copy(&r.output, master) // A terminal ends with an error.
	r.finish(wantCode)
	return strings.ReplaceAll(r.output.String(), "\r\n", "\n")
}

func TestTheDemoCatchesItsFaultWithNoToolchainAndPassesWithoutIt(t *testing.T) {
	t.Parallel()
	// The first call may install Kubernetes, which needs the PATH.
	r := inEmptyFolder(t, "demo", "my demo")
	shown := r.finishOnTerminal(0)

	r.Expect(shown).To(MatchRegexp("\x1b\\[1;31mFAIL\x1b\\[0m scope/created: ConfigMap \\S+ is outside the filter, and greeter wrote to it"))
	r.Expect(shown).To(And(ContainSubstring("removes annotation demo/busy"), ContainSubstring("cd 'my demo' && handsoff run")))
	r.Expect(shown).To(MatchRegexp(`\r\[ *[\d.]+s\] . 1 of 1 check run, \d+ writes`))
	for line := range strings.Lines(shown) {
		drawn := strings.Split(line, "\r")
		for _, status := range drawn[:len(drawn)-1] {
			r.Expect(len(status)).To(BeNumerically("<", terminalWidth), "a status line must not wrap")
		}
		if len(drawn) > 1 {
			r.Expect(strings.TrimSpace(drawn[len(drawn)-2])).To(BeEmpty(), "a status line must be erased")
		}
	}

	r.Dir, r.Env = r.Dir+"/my demo", append(r.Env, "PATH=")
	r.Expect(r.artifact("report.json")).To(ContainSubstring(`"verdict": "fail"`))
	mended := strings.Replace(r.writtenProfile(), ", --faulty]", "]", 1)
	r.write("handsoff.yaml", mended)
	passed := r.thenCall("run").finish(0)
	r.Expect(passed.report.with("pass")).To(ContainElements("scope/created", "scope/unmatched", "size/growth"))
	r.Expect(strings.ContainsAny(passed.output.String(), "\r\x1b")).To(BeFalse(), "a pipe gets plain lines")

	r.Expect(r.thenCall("demo", ".").finish(2).output.String()).To(ContainSubstring("handsoff.yaml exists, and is not overwritten"))
	r.Expect(r.writtenProfile()).To(Equal(mended))
}

func TestATerminalGetsOnlyWhatItAsksFor(t *testing.T) {
	t.Parallel()
	for variable, want := range map[string]struct{ colour, status bool }{"NO_COLOR=": {true, true}, "NO_COLOR=1": {false, true}, "TERM=dumb": {false, false}} {
		// With no container engine this ends at once, and still has a summary.
		r := prepare(t, scenario{}.profile(), "--provider", "kind")
		shown := r.finishOnTerminal(4, variable, "PATH="+bin)
		r.Expect(shown).To(MatchRegexp(`handsoff: \S*ERROR\S* for faulty`))
		r.Expect(strings.Contains(shown, "\x1b")).To(Equal(want.colour), variable)
		r.Expect(strings.Contains(shown, "\r")).To(Equal(want.status), variable)
	}
}
