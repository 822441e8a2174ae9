package framework

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/process"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/report"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/runner"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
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
	selection, badSelection := selectChecks(checks, options)
	g := &guest{checks: checks, config: options.config(selection)}
	if badSelection == nil && len(checks) == 0 {
		badSelection = errors.New("DeclareChecks was given no check")
	}
	if badSelection != nil {
		g.config.Refusal = badSelection.Error()
		// Ginkgo runs no setup for a container without specs.
		ginkgo.It("selects checks", func() {})
	}

	ginkgo.BeforeAll(g.run)
	for i, check := range checks {
		if badSelection == nil && selection[i].Selected {
			ginkgo.It(check.specText(), check.label(), func() { g.giveVerdict(check) })
		}
	}
	// Ginkgo drops the failure of an AfterAll that follows a skipped spec, but not that of a reporter.
	ginkgo.AfterAll(func() { g.over = true })
	ginkgo.ReportAfterEach(g.failIfNoSpecDid)
	return g.config.Artifacts
}

// guest is a run inside someone else's suite.
type guest struct {
	checks []Check
	config session.Config

	// objection is empty before the run, and after one that passed.
	objection string
	report    report.Report
	// over says that the container's last spec has run, and failed that one of its specs did.
	over, failed bool
}

func (g *guest) run(ctx ginkgo.SpecContext) {
	g.objection = "the handsoff run did not finish"
	var summary, progress bytes.Buffer
	running, err := session.Open(g.config, nil, &summary, io.MultiWriter(&progress, ginkgo.GinkgoWriter))
	if err != nil {
		ginkgo.Fail(err.Error())
	}
	// Also after a panic in a check, the cluster is gone before the suite moves on.
	defer func() {
		running.Interrupt()
		<-running.Ended()
	}()
	defer context.AfterFunc(ctx, running.Interrupt)()
	process.WhenOrphaned(running.Interrupt)

	actErr := g.act(ctx, running.Dir)
	running.Finish()
	code, err := running.Wait()
	if err == nil && code != session.ExitUsage {
		g.report, err = report.Saved(g.config.Artifacts)
	}
	switch {
	case err != nil || code == session.ExitUsage:
		ginkgo.Fail(errors.Join(err, errors.New(strings.TrimSpace(progress.String()))).Error())
	case actErr != nil && g.report.Verdict != judge.Fail:
		// No check has a verdict of its own, so one failure says it all.
		ginkgo.Fail(fmt.Sprintf("%v\n%s", actErr, &summary))
	case code == session.ExitPass:
		g.objection = ""
	default:
		g.objection = "the handsoff run is not a pass:\n" + summary.String()
	}
	ginkgo.AddReportEntry("handsoff", fmt.Sprintf("%s; reports in %s", g.report.Verdict, g.config.Artifacts))
}

func (g *guest) act(ctx context.Context, dir string) error {
	if g.config.Refusal != "" {
		return errors.New(g.config.Refusal)
	}
	return actAll(ctx, dir, g.checks, g.config.Checks)
}

func (g *guest) giveVerdict(check Check) {
	i := slices.IndexFunc(g.report.Checks, func(result report.Check) bool { return result.ID == check.ID })
	if i < 0 {
		ginkgo.Fail("report.json lacks this check; does another run use " + g.config.Artifacts + "?")
	}
	result := g.report.Checks[i]
	switch summary := report.Printable(result.Summary); result.Verdict {
	case judge.Pass:
		ginkgo.AddReportEntry("evidence", summary, ginkgo.ReportEntryVisibilityFailureOrVerbose)
	case judge.Warn:
		ginkgo.AddReportEntry("warning", summary)
	case judge.Skip:
		ginkgo.Skip(summary)
	case judge.Fail:
		ginkgo.Fail(g.report.Failure(result))
	default:
		ginkgo.Fail(string(result.Verdict) + ": " + summary)
	}
}

func (g *guest) failIfNoSpecDid(spec ginkgo.SpecReport) {
	if g.failed = g.failed || spec.Failed(); g.over && g.objection != "" && !g.failed {
		g.failed = true
		ginkgo.Fail(g.objection)
	}
}
