package kops

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheCauseIsFoundInWhatKopsPrinted(t *testing.T) {
	for stderr, want := range map[string]string{
		"I0101 a.go:1] working\nError: no quota\n":              "no quota",
		"Error: unknown flag: --x\nUsage:\n  kops create":       "unknown flag: --x",
		"panic: nil map\n\ngoroutine 1 [running]:\nmain.main()": "panic: nil map",
		"I0101 a.go:1] working\nF0101 a.go:2] bad size\n":       "exit status 255, after F0101 a.go:2] bad size",
		"": "exit status 255",
	} {
		NewWithT(t).Expect(clip(causeOf(stderr, errors.New("exit status 255")))).To(Equal(want))
	}
}

func TestTheCloudsNetworkErrorsAreNotBlamedOnTheAPIServer(t *testing.T) {
	const cause = "error listing AutoScalingGroups: dial tcp 192.0.2.1:443: i/o timeout"
	reasons := reasonsIn(nil, &refusal{step: "validate", cause: "validation failed: unexpected error during validation: " + cause})
	NewWithT(t).Expect(reasons[0]).To(Equal(cause))
}

func TestAMissingCloudResourceIsNotAMissingCluster(t *testing.T) {
	for _, cause := range []string{`network "a.k8s.local" not found`, `Cluster.kops.k8s.io "b.k8s.local" not found`} {
		NewWithT(t).Expect(isMissing(&refusal{step: "delete", cause: cause}, "a.k8s.local")).To(BeFalse(), cause)
	}
}
