package test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestARunEndsAtItsLimitAndSaysWhatItWaitedFor(t *testing.T) {
	t.Parallel()
	const hangs = "operator: {build: [sleep, '600'], command: [faulty]}\nwatches: [{sample: configmap.yaml}]\n"
	for name, c := range map[string]struct {
		limits string
		flags  []string
	}{
		"by the profile": {limits: "limits: {run: 1s}"},
		"by the flag":    {limits: "limits: {run: 1h}", flags: []string{"--run-limit", "1s"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := prepare(t, hangs+c.limits, c.flags...).finish(3)
			r.Expect(r.report.Reason).To(HavePrefix("the run reached its limit of 1s, which `limits.run` or --run-limit raises; it was in the cluster phase"))
			r.Expect(r.report.with("pass", "fail", "error")).To(BeEmpty())
		})
	}
}
