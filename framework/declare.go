package framework

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/handsoff-e2e/handsoff/internal/run/runner"
)

// A test binary is started once more, to own the cluster. No later moment than this
// keeps that process from running the user's TestMain, tests and BeforeSuite.
func init() {
	if testing.Testing() {
		runner.TakeOver()
	}
}

// DeclareChecks adds the checks to a Ginkgo suite of your own. Call it in a container that is
// Ordered and ContinueOnFailure. The whole run takes place in a BeforeAll, on a cluster of its
// own, and then a spec for each check gives its final verdict.
//
// A run that is not a pass fails the suite, even if Ginkgo's filters hide the check at fault.
// The result is the artifacts folder, which the container's other specs can give to writes.Read.
func DeclareChecks(options Options, checks []Check) (artifacts string) {
	ginkgo.GinkgoHelper()
	c := &container{run: newGinkgoRun(options, checks)}
	if len(checks) == 0 {
		c.run.config.Refusal = cmp.Or(c.run.config.Refusal, "DeclareChecks was given no check")
	}
	if c.run.config.Refusal != "" {
		// Ginkgo runs no setup for a container without specs.
		ginkgo.It("selects checks", func() {})
	}

	ginkgo.BeforeAll(c.runChecks)
	for _, check := range c.run.selected {
		c.run.declareSpec(check)
	}
	// Ginkgo drops the failure of an AfterAll that follows a skipped spec, but not that of a reporter.
	ginkgo.AfterAll(func() { c.over = true })
	ginkgo.ReportAfterEach(c.failIfNoSpecDid)
	return c.run.config.Artifacts
}

// container is a run inside someone else's suite.
type container struct {
	run *ginkgoRun
	// failure is empty before the run, and after one that passed.
	failure string
	// over says that the container's last spec has run, and failed that one of its specs did.
	over, failed bool
}

func (c *container) runChecks(ctx ginkgo.SpecContext) {
	c.failure = "the handsoff run did not finish"
	if err := c.run.start(ginkgo.GinkgoWriter); err != nil {
		ginkgo.Fail(err.Error())
	}
	if err := c.run.complete(ctx); err != nil {
		ginkgo.Fail(fmt.Sprintf("%v\n%s", err, &c.run.summary))
	}
	c.failure = ""
	if !c.run.passed() {
		c.failure = "the handsoff run is not a pass:\n" + c.run.summary.String()
	}
	ginkgo.AddReportEntry("handsoff", fmt.Sprintf("%s; reports in %s", c.run.report.Verdict, c.run.config.Artifacts))
}

func (c *container) failIfNoSpecDid(spec ginkgo.SpecReport) {
	c.failed = c.failed || spec.Failed()
	if c.over && c.failure != "" && !c.failed {
		c.failed = true
		ginkgo.Fail(c.failure)
	}
}
