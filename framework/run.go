package framework

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// ginkgoRun is a run under Ginkgo. A write after the restart can still fail any check, so the
// whole run takes place in one setup node, and the specs only give its verdicts.
type ginkgoRun struct {
	config session.Config
	// selected holds the checks that act.
	selected []Check

	// runner is nil before the run, and in Ginkgo's other processes.
	runner            *session.Session
	summary, progress bytes.Buffer
	// report is empty unless the checks have verdicts of their own.
	report report.Report
}

// newGinkgoRun turns a bad selection into a run that is refused, so that CI finds a failing report.
func newGinkgoRun(options Options, checks []Check) *ginkgoRun {
	r := &ginkgoRun{config: options.config()}
	if err := selectChecks(&r.config, checks, options.Only); err != nil {
		r.config.Refusal = err.Error()
		return r
	}
	for i, check := range checks {
		if r.config.Checks[i].Selected {
			r.selected = append(r.selected, check)
		}
	}
	return r
}

// selectChecks also refuses checks whose verdicts could not be told apart.
func selectChecks(config *session.Config, checks []Check, only string) error {
	for i, check := range checks {
		family, name, _ := strings.Cut(check.ID, "/")
		switch {
		case family == "" || name == "" || family == "handsoff":
			return fmt.Errorf("the check %q needs an ID like myfamily/name", check.ID)
		case check.Run == nil && !slices.Contains(judge.BuiltInChecks(), check.ID):
			return fmt.Errorf("the check %s has no Run", check.ID)
		case slices.ContainsFunc(checks[:i], hasID(check.ID)):
			return fmt.Errorf("two checks are called %s", check.ID)
		}
		config.Checks = append(config.Checks, session.Check{ID: check.ID, Says: check.Says, Own: check.Run != nil})
	}
	return config.Select(only)
}

// start starts the runner, which owns the cluster.
func (r *ginkgoRun) start(progress io.Writer) (err error) {
	_, reporter := ginkgo.GinkgoConfiguration()
	r.config.Verbose = reporter.Verbose || reporter.VeryVerbose
	r.summary.Reset()
	r.progress.Reset()
	r.runner, err = session.Open(r.config, nil, &r.summary, io.MultiWriter(&r.progress, progress))
	if err != nil {
		return err
	}
	// The ginkgo command passes on no signal, and its workers outlive it.
	process.WhenOrphaned(r.runner.Interrupt)
	return nil
}

// complete has the checks act, and returns once the cluster is gone. An error means that no check has a verdict of its own.
func (r *ginkgoRun) complete(ctx context.Context) error {
	defer context.AfterFunc(ctx, r.runner.Interrupt)()

	if slices.ContainsFunc(r.selected, func(check Check) bool { return check.Run != nil }) {
		serveOwnChecks(ctx, r.runner, r.selected)
	}
	if code, err := r.runner.Wait(); err != nil || code == session.ExitUsage {
		return errors.Join(err, errors.New(strings.TrimSpace(r.progress.String())))
	}
	saved, err := report.Saved(r.config.Artifacts)
	if err != nil {
		return err
	}
	// A run that broke down before any check had its verdict says so once, and not for each.
	if saved.Verdict == judge.Error && !slices.ContainsFunc(saved.Checks, report.Check.WasJudged) {
		return errors.New(saved.Reason)
	}
	r.report = saved
	return nil
}

// passed waits for the runner, and goes by its exit code, since another run may have replaced the report.
func (r *ginkgoRun) passed() bool {
	code, _ := r.runner.Wait() // A crash has its code too.
	return code == session.ExitPass
}

func (r *ginkgoRun) declareSpec(check Check) {
	ginkgo.It(check.ID+": "+check.Says, ginkgo.Label(ledger.FamilyOf(check.ID)), func() { r.giveVerdict(check.ID) })
}

// checkOf returns the ID of a spec's check.
func checkOf(spec ginkgo.SpecReport) string {
	id, _, _ := strings.Cut(spec.LeafNodeText, ": ")
	return id
}

func (r *ginkgoRun) resultOf(id string) (report.Check, bool) {
	i := slices.IndexFunc(r.report.Checks, func(result report.Check) bool { return result.ID == id })
	if i < 0 {
		return report.Check{}, false
	}
	return r.report.Checks[i], true
}

func (r *ginkgoRun) giveVerdict(id string) {
	if r.report.Verdict == "" {
		ginkgo.Skip("the run ended before the checks had verdicts")
	}
	result, found := r.resultOf(id)
	if !found {
		ginkgo.Fail("report.json lacks this check; does another run use " + r.config.Artifacts + "?")
	}
	if accepted := r.report.Accepted(result); accepted != "" {
		ginkgo.AddReportEntry("accepted", accepted, ginkgo.ReportEntryVisibilityFailureOrVerbose)
	}
	switch summary := report.Printable(result.Summary); result.Verdict {
	case judge.Pass:
		ginkgo.AddReportEntry("evidence", summary, ginkgo.ReportEntryVisibilityFailureOrVerbose)
	case judge.Warn:
		ginkgo.AddReportEntry("warning", summary)
	case judge.Skip:
		ginkgo.Skip(summary)
	case judge.Fail:
		ginkgo.Fail(r.report.Failure(result))
	default:
		ginkgo.Fail(string(result.Verdict) + ": " + summary)
	}
}
