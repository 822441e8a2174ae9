package test

import (
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

type workflowStep struct {
	Run string
	Env map[string]string
}

// runStep returns the step of the GitHub workflow that runs the checks.
func runStep(t *testing.T) workflowStep {
	g := NewWithT(t)
	text, err := os.ReadFile("../kubetest-config/github-actions/handsoff.yaml")
	g.Expect(err).To(Succeed())
	var workflow struct {
		Jobs map[string]struct{ Steps []workflowStep }
	}
	g.Expect(yaml.Unmarshal(text, &workflow)).To(Succeed())
	steps := workflow.Jobs["conformance"].Steps
	return steps[slices.IndexFunc(steps, func(step workflowStep) bool { return strings.Contains(step.Run, "handsoff run") })]
}

func TestTheWorkflowRunsACommandWithWebhooks(t *testing.T) {
	t.Parallel()
	r := asShipped{with: "defaulting-webhook", operator: onAFreePort, bare: true}.prepare(t)
	// An empty version is the default one, which needs no further download.
	script := strings.ReplaceAll(runStep(t).Run, "${{ matrix.kubernetes }}", "''")
	r.Path, r.Args = "/bin/bash", []string{"bash", "-ec", script + " --only scope/created"}
	r.Env = append(r.Env, "PROFILE=profile.yaml", "BASELINE=")
	r.Expect(r.finish(0).report.with("pass")).To(ContainElement("scope/created"))
}

func TestTheWorkflowBuildsAnOperatorThatNeedsANewerGo(t *testing.T) {
	t.Parallel()
	// setup-go leaves GOTOOLCHAIN=local to the later steps.
	NewWithT(t).Expect(runStep(t).Env).To(HaveKeyWithValue("GOTOOLCHAIN", "auto"))
}
