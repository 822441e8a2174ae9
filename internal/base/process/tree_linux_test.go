package process_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// operator takes a while over SIGTERM. With the argument "deaf" it ignores it.
const operator = `
if [ "$1" = deaf ]; then trap '' TERM; else trap 'sleep 0.5; echo > drained; exit 0' TERM; fi
echo $$ > pid
while [ ! -e crash ]; do sleep 0.05; done
exit 7
`

// launchScripts are the ways to start an operator without exec.
var launchScripts = map[string]string{
	"waits":              "sh operator.sh $1; exit $?",
	"own group":          "set -m; sh operator.sh $1 & wait $!",
	"own session":        "setsid sh operator.sh $1; exit $?",
	"exits 0":            "sh operator.sh $1 &",
	"daemon":             "(setsid sh operator.sh $1 >/dev/null 2>&1 &)",
	"piped, and exits 0": "sh operator.sh $1 | cat &",
}

type launched struct {
	*WithT
	*exec.Cmd
}

func script(t *testing.T, text, argument string) launched {
	l := launched{NewWithT(t), exec.Command("bash", "-c", text, "launch", argument)}
	l.Dir = t.TempDir()
	l.Expect(os.WriteFile(l.file("operator.sh"), []byte(operator), 0o644)).To(Succeed())
	return l
}

func (l launched) file(name string) string { return filepath.Join(l.Dir, name) }

// pid waits for the operator to have started.
func (l launched) pid() (pid int) {
	l.Eventually(func() (err error) {
		text, _ := os.ReadFile(l.file("pid")) // Then it is no number.
		pid, err = strconv.Atoi(strings.TrimSpace(string(text)))
		return err
	}, "1m").Should(Succeed())
	return pid
}

func forEachScript(t *testing.T, argument string, test func(launched, *process.Tree)) {
	for name, text := range launchScripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := script(t, text, argument)
			tree, err := process.StartTree(l.Cmd)
			l.Expect(err).To(Succeed())
			defer tree.Stop(0)
			pid := l.pid()
			test(l, tree)
			l.Expect(syscall.Kill(pid, 0)).To(MatchError(syscall.ESRCH))
		})
	}
}

func TestEveryProcessGetsItsGracePeriod(t *testing.T) {
	forEachScript(t, "", func(l launched, tree *process.Tree) {
		tree.Stop(time.Hour)
		l.Expect(l.file("drained")).To(BeARegularFile())
	})
}

func TestAProcessThatIgnoresSIGTERMIsGoneWhenStopReturns(t *testing.T) {
	forEachScript(t, "deaf", func(_ launched, tree *process.Tree) { tree.Stop(100 * time.Millisecond) })
}

func TestACrashHasItsStatus(t *testing.T) {
	forEachScript(t, "", func(l launched, tree *process.Tree) {
		l.Expect(tree.Done()).NotTo(BeClosed())
		l.Expect(os.WriteFile(l.file("crash"), nil, 0o644)).To(Succeed())
		l.Eventually(tree.Done(), "1m").Should(BeClosed())
		l.Expect(tree.Exit()).To(Equal(process.Exit{Status: "exit status 7", Failed: true}))
	})
}

func TestARunEndsWithItsProgramAndLeavesNothing(t *testing.T) {
	for ending, outcome := range map[string]OmegaMatcher{
		"exit 0": Succeed(), "exit 3": MatchError("exit status 3"), "kill -9 $$": MatchError("signal: killed"),
	} {
		l := script(t, "setsid sh operator.sh deaf & until [ -s pid ]; do sleep 0.05; done; "+ending, "")
		l.Expect(process.RunTree(t.Context(), l.Cmd)).To(outcome)
		l.Expect(syscall.Kill(l.pid(), 0)).To(MatchError(syscall.ESRCH))
	}
}

func TestAProgramThatCannotStartIsAnError(t *testing.T) {
	_, err := process.StartTree(exec.Command(filepath.Join(t.TempDir(), "absent")))
	NewWithT(t).Expect(err).To(MatchError(HaveSuffix("absent: no such file or directory")))
}

func TestATreeEndsWhenItsOwnerIsKilled(t *testing.T) {
	const ownerVariable = "TEST_IS_OWNER"
	if os.Getenv(ownerVariable) != "" {
		NewWithT(t).Expect(process.RunTree(t.Context(), exec.Command("sh", "-c", "setsid sh operator.sh deaf; exit"))).To(Succeed())
		return
	}
	self, err := os.Executable()
	l := script(t, `exec "$1" -test.run=`+t.Name(), self)
	l.Expect(err).To(Succeed())
	l.Env = append(os.Environ(), ownerVariable+"=1")
	l.Expect(l.Start()).To(Succeed())
	pid := l.pid()
	l.Expect(l.Process.Kill()).To(Succeed())
	l.Expect(l.Wait()).To(MatchError("signal: killed"))
	l.Eventually(func() error { return syscall.Kill(pid, 0) }, "1m").Should(MatchError(syscall.ESRCH))
}
