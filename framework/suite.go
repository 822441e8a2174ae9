package framework

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/process"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/runner"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// TestingT is the part of *testing.T that RunSuite uses.
type TestingT interface {
	Name() string
	Fail()
}

// RunSuite runs the checks as a Ginkgo suite, and fails t unless the run's verdict is a pass.
// It calls RunSpecs itself. For a suite that has its own, see DeclareChecks.
func RunSuite(t TestingT, options Options, checks []Check) {
	runner.TakeOver()
	gomega.RegisterFailHandler(ginkgo.Fail)

	s := &suite{options: options, checks: checks, conductorArgs: []string{"-test.run=^" + regexp.QuoteMeta(t.Name()) + "$"}}
	var badSelection error
	s.selection, badSelection = selectChecks(checks, options)
	if dir := os.Getenv(session.SideBySideVariable); dir != "" {
		if err := cmp.Or(badSelection, actAll(context.Background(), dir, checks, s.selection)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			t.Fail()
		}
		return
	}
	if badSelection != nil {
		// Ginkgo runs no setup for a suite without specs, so this one says what is wrong.
		ginkgo.It("selects checks", func() { ginkgo.Fail(badSelection.Error()) })
	} else {
		s.declare()
	}
	config, _ := ginkgo.GinkgoConfiguration()
	noneSelected := !slices.ContainsFunc(s.selection, func(check session.Check) bool { return check.Selected })
	if (badSelection != nil || noneSelected) && config.ParallelProcess == 1 && !config.DryRun {
		session.Refuse(options.config(s.selection), s.conductorArgs, cmp.Or(badSelection, errors.New("the filters given to Ginkgo match no check")))
	}
	config.FailOnEmpty = true
	ginkgo.RunSpecs(t, "handsoff", config)
}

// selectChecks also refuses checks whose verdicts could not be told apart.
func selectChecks(checks []Check, options Options) ([]session.Check, error) {
	var selection []session.Check
	for _, check := range checks {
		family, name, _ := strings.Cut(check.ID, "/")
		switch {
		case family == "" || name == "" || family == "handsoff":
			return nil, fmt.Errorf("the check %q needs an ID like myfamily/name", check.ID)
		case check.Run == nil:
			return nil, fmt.Errorf("the check %s has no Run", check.ID)
		case slices.ContainsFunc(selection, func(other session.Check) bool { return other.ID == check.ID }):
			return nil, fmt.Errorf("two checks are called %s", check.ID)
		}
		selection = append(selection, session.Check{ID: check.ID, Says: check.Says})
	}
	return selection, session.Deep(options.DeepOptions).Select(selection, options.Only)
}

// suite is one Ginkgo process's part in a run.
type suite struct {
	options       Options
	checks        []Check
	selection     []session.Check
	conductorArgs []string

	// owned is set in the process that started the conductor.
	owned   *session.Session
	summary bytes.Buffer
	client  *session.Client
}

func (s *suite) declare() {
	declared := slices.Clone(s.selection)
	ginkgo.SynchronizedBeforeSuite(s.setUp, func(dir []byte) {
		var err error
		s.client, err = session.Dial(string(dir))
		gomega.Expect(err).To(gomega.Succeed())
	})
	ginkgo.Describe("check", func() {
		for i, check := range s.checks {
			if declared[i].Selected {
				s.declareSpec(check)
			}
		}
	})
	ginkgo.SynchronizedAfterSuite(func() {}, s.finish)
	ginkgo.ReportAfterSuite("handsoff verdict", s.report)

	// What Ginkgo's own filters leave out must be known beforehand, to be told from a spec that was lost.
	preview := ginkgo.PreviewSpecs("handsoff")
	for i, check := range s.checks {
		s.selection[i].Selected = slices.ContainsFunc(preview.SpecReports, func(spec types.SpecReport) bool {
			return spec.LeafNodeText == check.specText() && spec.State == types.SpecStatePassed
		})
	}
}

// setUp runs on the first process: it has the cluster started, seeds it, and has the operator started.
func (s *suite) setUp(ctx ginkgo.SpecContext) []byte {
	dir := os.Getenv(session.DirVariable)
	if dir == "" {
		gomega.Expect(s.open()).To(gomega.Succeed())
		dir = s.owned.Dir
	}
	if err := seedAndStart(ctx, dir, s.checks, s.selection); err != nil {
		ginkgo.Fail("the run could not start: " + err.Error())
	}
	return []byte(dir)
}

// open starts the conductor, and passes on signals: Ginkgo would let the windows run out first.
func (s *suite) open() (err error) {
	s.owned, err = session.Open(s.options.config(s.selection), s.conductorArgs, &s.summary, currentStderr{})
	if err == nil {
		s.owned.InterruptOnSignal()
		// The ginkgo command passes on no signal, and its workers outlive it.
		process.WhenOrphaned(s.owned.Interrupt)
	}
	return err
}

// finish runs on the first process once all specs are over, and waits for the remaining phases.
func (s *suite) finish(ctx ginkgo.SpecContext) {
	if s.owned == nil {
		return
	}
	fmt.Fprintln(os.Stderr)
	s.owned.Finish()
	select {
	case <-s.owned.Ended():
	case <-ctx.Done():
	}
}

// report prints the summary here, because Ginkgo shows the output of other suite nodes twice.
func (s *suite) report(ginkgo.Report) {
	if s.owned == nil {
		return
	}
	s.owned.Interrupt()
	code, err := s.owned.Wait()
	fmt.Print(s.summary.String())
	gomega.Expect(err).To(gomega.Succeed())
	if code != session.ExitPass {
		ginkgo.Fail("the run is not a pass: see the output here, or report.json")
	}
}

// currentStderr gives the conductor a pipe of its own. Ginkgo swaps the standard
// files around each node, and waits for whoever still holds one.
type currentStderr struct{}

func (currentStderr) Write(p []byte) (int, error) { return os.Stderr.Write(p) }
