package logs

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

func TestTheTailOfACrashSaysWhyHoweverLongItsTrace(t *testing.T) {
	goFrames := "main.reconcile(0xc000010000)\n\t/src/main.go:12 +0x1d\n" + strings.Repeat("main.(*queue).work(...)\n\t/src/queue.go:40\n", 20)
	goroutine := "\ngoroutine 7 [running]:\n" + goFrames + "created by main.run in goroutine 1\n\t/src/main.go:5 +0x2a\n"
	javaFrames := strings.Repeat("\tat demo.Reconciler.reconcile(Reconciler.java:12)\n", 40)
	for name, c := range map[string]struct {
		trace string
		says  []string
	}{
		"a panic": {
			"panic: assignment to entry in nil map\n" + goroutine + "exit status 2\n",
			[]string{"panic: assignment to entry in nil map", "/src/main.go:12", "exit status 2"},
		},
		"a panic that handlers have passed on": {
			"panic: nil map [recovered]\n\ngoroutine 7 [running]:\n" + strings.Repeat("runtime.HandleCrash(0x0)\n\t/runtime.go:55\n", 5) +
				"panic({0x1, 0x2})\n\t/go/panic.go:791\n" + goFrames,
			[]string{"panic: nil map", "/src/main.go:12"},
		},
		"a fatal error, which shows every goroutine": {
			"fatal error: concurrent map writes\n" + strings.Repeat(goroutine, 300),
			[]string{"fatal error: concurrent map writes", "/src/main.go:12"},
		},
		"a signal, which shows the registers": {
			"SIGSEGV: segmentation violation\nPC=0x4012 m=0 sigcode=1\n" + goroutine + strings.Repeat("r10    0x7f3a\n", 21),
			[]string{"SIGSEGV: segmentation violation"},
		},
		"Python": {
			"Traceback (most recent call last):\n" + strings.Repeat("  File \"loop.py\", line 3, in run\n    step()\n", 30) +
				"  File \"op.py\", line 9, in step\n    spec['size']\n    ~~~~^^^^^^^^\nKeyError: 'size'\n",
			[]string{"Traceback", `"op.py", line 9`, "KeyError: 'size'"},
		},
		"Java": {
			"Exception in thread \"main\" demo.StartException: no informer\n" + javaFrames +
				"Caused by: java.lang.IllegalStateException: closed\n" + javaFrames + "\t... 12 more\n" +
				"Caused by: java.net.ConnectException: refused\n" + javaFrames + "\t... 30 more\n",
			[]string{"StartException: no informer", "ConnectException: refused", "Reconciler.java:12"},
		},
	} {
		set := NewSet(&redact.Secrets{})
		for line := range strings.Lines(strings.Repeat("reconciling\n", 100) + c.trace) {
			fmt.Fprint(set.Open("command"), line)
			set.Open("pods").WriteLine("op-7d4f", []byte(strings.TrimSuffix(line, "\n")))
		}
		for _, log := range []string{"command", "pods"} {
			g, tail := NewWithT(t), set.Open(log).Tail()
			for _, said := range c.says {
				g.Expect(tail).To(ContainSubstring(said), "%s, of %s", name, log)
			}
			g.Expect(strings.Count(tail, "\n")).To(BeNumerically("<", 60), name)
		}
	}
}
