package stacktrace_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/stacktrace"
)

const goStack = `goroutine 7 [running]:
k8s.io/apimachinery/pkg/util/runtime.logPanic({0x1, 0x2}, {0x3, 0x4})
	/mod/runtime.go:132 +0xbc
example.com/controller.(*Controller[...]).Reconcile.func1()
	/mod/controller.go:108 +0x112
panic({0x1?, 0x2?})
	/go/src/runtime/panic.go:791 +0x132
example.com/op.(*Reconciler).proxy(...)
	/src/proxy.go:12
example.com/op.(*Reconciler).Reconcile(0xc0, {0x1, 0x2})
	/src/op.go:40 +0x1d
`

func TestTheMessageAndTheInnermostFrame(t *testing.T) {
	const inProxy = "example.com/op.(*Reconciler).proxy at /src/proxy.go:12"
	escaped := strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(goStack)
	for name, c := range map[string]struct{ log, message, place string }{
		"Go":    {"started\npanic: nil map\n\n" + goStack, "nil map", inProxy},
		"zap":   {`{"msg":"Observed a panic","name":"a","panic":"nil map","stacktrace":"` + escaped + `"}`, "nil map", inProxy},
		"klog":  {`E0101 "Observed a panic" panic="nil map" stacktrace=<` + strings.ReplaceAll("\n"+goStack, "\n", "\n\t"), "nil map", inProxy},
		"a pod": {strings.ReplaceAll("\npanic: nil map\n"+goStack, "\n", "\n[op-0] "), "nil map", inProxy},
		"Python": {
			"Traceback (most recent call last):\n  File \"op.py\", line 9, in run\n    proxy()\n  File \"op.py\", line 3, in proxy\n    x[1]\nKeyError: 1",
			"KeyError: 1", `proxy at "op.py", line 3`,
		},
		"Java":                         {"java.lang.NullPointerException: spec\n\tat a.Op.proxy(Op.java:3)\n\tat a.Op.run(Op.java:9)", "java.lang.NullPointerException: spec", "a.Op.proxy at Op.java:3"},
		"Node.js":                      {"TypeError: no proxy\n    at proxy (/op.js:3:1)", "TypeError: no proxy", "proxy at /op.js:3:1"},
		"an error that is only logged": {"error: no such flag\nusage: op", "", ""},
	} {
		trace := stacktrace.Parse(c.log)
		NewWithT(t).Expect([]string{trace.Message, trace.Place()}).To(Equal([]string{c.message, c.place}), name)
	}
}
