package framework

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/run/runner"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// TestingT is the part of *testing.T that RunSuite uses.
type TestingT interface {
	Name() string
	Fail()
}

const suiteName = "handsoff"

// RunSuite runs the checks as a Ginkgo suite, and fails t unless the run's verdict is a pass.
// The checks act side by side before the first spec, and then a spec for each gives its final verdict.
//
// Ginkgo's filters choose the checks that act, as Options.Only does. The spec of a check
// that was left out is skipped, unless the run has a finding for it.
//
// RunSuite calls RunSpecs itself. For a suite that has its own, see DeclareChecks.
func RunSuite(t TestingT, options Options, checks []Check) {
	runner.TakeOver()
	gomega.RegisterFailHandler(ginkgo.Fail)

	s := &suite{run: newGinkgoRun(options, checks)}
	ginkgo.Describe("check", func() {
		for _, check := range checks {
			s.run.declareSpec(check)
		}
		ginkgo.ReportAfterEach(s.failIfSkippedWithFindings)
	})
	s.applyFilters(ginkgo.PreviewSpecs(suiteName))
	// Under `ginkgo -p`, this is the one setup node whose output is shown while it runs.
	ginkgo.SynchronizedBeforeSuite(s.runChecks, s.receiveReport)
	ginkgo.ReportAfterSuite("handsoff verdict", s.conclude)

	config, _ := ginkgo.GinkgoConfiguration()
	config.FailOnEmpty = true
	ginkgo.RunSpecs(t, suiteName, config)
}

// suite is one Ginkgo process's part in RunSuite.
type suite struct {
	run *ginkgoRun
	// err says why no check has a verdict of its own.
	err error
}

// applyFilters keeps the selected checks whose specs Ginkgo will run.
func (s *suite) applyFilters(preview ginkgo.Report) {
	willRun, config := preview.SpecReports.WithState(types.SpecStatePassed), &s.run.config
	s.run.selected = slices.DeleteFunc(s.run.selected, func(check Check) bool {
		return !slices.ContainsFunc(willRun, func(spec ginkgo.SpecReport) bool { return checkOf(spec) == check.ID })
	})
	for i, declared := range config.Checks {
		config.Checks[i].Selected = slices.ContainsFunc(s.run.selected, hasID(declared.ID))
	}
	if len(s.run.selected) == 0 {
		config.Refusal = cmp.Or(config.Refusal, "the filters given to Ginkgo match no check")
	}
}

// runChecks runs in the first process. It leaves a failure to conclude, since here every process would repeat it.
func (s *suite) runChecks(ctx ginkgo.SpecContext) []byte {
	s.err = s.run.start(currentStderr{})
	if s.err == nil {
		// Ginkgo does not handle SIGHUP.
		session.OnSignal(s.run.runner.Interrupt)
		s.err = s.run.complete(ctx)
	}
	encoded, err := json.Marshal(s.run.report)
	gomega.Expect(err).To(gomega.Succeed())
	return encoded
}

func (s *suite) receiveReport(encoded []byte) {
	gomega.Expect(json.Unmarshal(encoded, &s.run.report)).To(gomega.Succeed())
}

// failIfSkippedWithFindings is a reporter, because Ginkgo calls nothing else for a spec that its filters leave out.
func (s *suite) failIfSkippedWithFindings(spec ginkgo.SpecReport) {
	result, _ := s.run.resultOf(checkOf(spec))
	if spec.State == types.SpecStateSkipped && result.Verdict == judge.Fail {
		s.run.giveVerdict(result.ID)
	}
}

// conclude prints the summary, and fails a run that is not a pass if nothing else has.
func (s *suite) conclude(specs ginkgo.Report) {
	if specs.SuiteConfig.DryRun {
		return
	}
	if refusal := s.run.config.Refusal; refusal != "" && s.run.runner == nil {
		// Ginkgo runs no setup when its filters leave no spec.
		session.Refuse(s.run.config, errors.New(refusal))
		ginkgo.Fail(refusal)
	}
	if s.run.runner != nil {
		// Ginkgo gives up on an interrupted setup node after its grace period.
		s.run.runner.Interrupt()
		_, _ = s.run.runner.Wait()
		fmt.Print(s.run.summary.String())
	}
	switch {
	case !specs.SuiteSucceeded:
	case s.err != nil:
		ginkgo.Fail(s.err.Error())
	case !s.run.passed():
		ginkgo.Fail("the run is not a pass: see the output here, or report.json")
	}
}

// currentStderr gives the runner a pipe of its own. Ginkgo swaps the standard
// files around each node, and waits for whoever still holds one.
type currentStderr struct{}

func (currentStderr) Write(p []byte) (int, error) { return os.Stderr.Write(p) }
