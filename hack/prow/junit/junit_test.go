// Package junit reads the reports of real runs with the parser that Spyglass and TestGrid share.
package junit

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/gomega"
)

const (
	root = "../../.."
	// shownByTestGrid is how much of a message a cell's tooltip holds.
	shownByTestGrid = 140
)

// bin holds handsoff and the faulty operator.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "handsoff-junit-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	if output, err := exec.Command("go", "-C", root, "build", "-o", bin, "./cmd/handsoff", "./examples/faulty").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// handsoff returns the command that runs one check on the faulty operator, with those faults.
func handsoff(t *testing.T, faults string) *exec.Cmd {
	g, profile := NewWithT(t), filepath.Join(t.TempDir(), "profile.yaml")
	sample, err := filepath.Abs(root + "/examples/stamper/configmap.yaml")
	g.Expect(err).To(Succeed())
	g.Expect(os.WriteFile(profile, fmt.Appendf(nil, `
operator: {command: [%q, --labels=demo/managed=true, --with=%s]}
watches: [{sample: %q, filter: {labels: demo/managed=true}}]
limits: {window: 1s}
`, filepath.Join(bin, "faulty"), faults, sample), 0o644)).To(Succeed())
	return exec.Command(filepath.Join(bin, "handsoff"), "run", "-f", profile, "--only=scope/created")
}

// casesOf runs the command, and returns the cases of its report by name.
func casesOf(t *testing.T, cmd *exec.Cmd, wantCode int) map[string]junit.Result {
	g, artifacts := NewWithT(t), t.TempDir()
	cmd.Env = append(cmd.Environ(), "ARTIFACTS="+artifacts)
	output, _ := cmd.CombinedOutput() // The exit code is checked.
	g.Expect(cmd.ProcessState.ExitCode()).To(Equal(wantCode), "%s", output)

	text, err := os.ReadFile(filepath.Join(artifacts, "junit_handsoff.xml"))
	g.Expect(err).To(Succeed())
	parsed, err := junit.Parse(text)
	g.Expect(err).To(Succeed())
	g.Expect(parsed.Suites).To(HaveLen(1))

	suite, cases, failures := parsed.Suites[0], map[string]junit.Result{}, 0
	for _, each := range suite.Results {
		g.Expect(cases).NotTo(HaveKey(each.Name), "Spyglass takes two cases of one name for a flake")
		g.Expect(each.Errored).To(BeNil(), "Spyglass shows no text of an <error>")
		if each.Skipped != nil {
			g.Expect(each.Message(shownByTestGrid)).NotTo(BeEmpty(), "TestGrid drops a skip with no reason")
		}
		if each.Failure != nil {
			failures++
		}
		cases[each.Name] = each
	}
	// The parser stops at bad XML without an error, so only the counts show that it read everything.
	g.Expect(cases).To(And(HaveLen(suite.Tests), HaveLen(bytes.Count(text, []byte("<testcase ")))))
	g.Expect(failures).To(Equal(suite.Failures))
	reportIsGreen, jobIsGreen := failures == 0, wantCode == 0
	g.Expect(reportIsGreen).To(Equal(jobIsGreen))
	return cases
}

func failureText(t *testing.T, result junit.Result) string {
	NewWithT(t).Expect(result.Failure).NotTo(BeNil(), "%s did not fail", result.Name)
	return result.Failure.Value
}

func TestAPass(t *testing.T) {
	t.Parallel()
	g, cases := NewWithT(t), casesOf(t, handsoff(t, ""), 0)
	g.Expect(cases["scope/created"].Message(shownByTestGrid)).To(HavePrefix("pass: "))
	g.Expect(cases["size/growth"].Skipped).NotTo(BeNil())
}

func TestAFindingStandsAloneInTestGridAndHasItsTimelineInSpyglass(t *testing.T) {
	t.Parallel()
	g, created := NewWithT(t), casesOf(t, handsoff(t, "flickers"), 1)["scope/created"]
	g.Expect(failureText(t, created)).To(ContainSubstring("adds annotation demo/hash"))
	g.Expect(created.Failure.Message[:min(len(created.Failure.Message), shownByTestGrid)]).To(ContainSubstring("is outside the filter"))
}

func TestAnOperatorThatPrintsColourControlCharactersAndTheEndOfCDATA(t *testing.T) {
	t.Parallel()
	text := failureText(t, casesOf(t, handsoff(t, "exits"), 3)["handsoff/run"])
	NewWithT(t).Expect(text).To(And(ContainSubstring("no licence file at <config>]]>"), Not(MatchRegexp(`[\x00\x1b]`))))
}

func TestAJobWhosePreparationPrintsTheSame(t *testing.T) {
	t.Parallel()
	g, script := NewWithT(t), filepath.Join(t.TempDir(), "prepare.sh")
	g.Expect(os.WriteFile(script, []byte("#!/bin/sh\nprintf '\\0\\1\\377 \\033[31mno kops\\033[0m at <url>]]>'\nexit 1\n"), 0o755)).To(Succeed())
	cases := casesOf(t, exec.Command(root+"/hack/ginkgo-e2e.sh", "--via", script), 1)
	g.Expect(failureText(t, cases["handsoff/run"])).To(HaveSuffix("no kops at <url>]]>"))
}

func TestAJobWithNoWorkingGo(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(root + "/hack/ginkgo-e2e.sh")
	cmd.Env = append(os.Environ(), "GOFLAGS=-no-such-flag")
	NewWithT(t).Expect(failureText(t, casesOf(t, cmd, 1)["handsoff/run"])).To(ContainSubstring("ended before the suite started"))
}
