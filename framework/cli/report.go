package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/commands/rejudge"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/runner"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

type reportOptions struct {
	rejudge.Terms
	dir, artifacts, baseline string
	verbose                  bool
}

func reportCommand(code *int) *cobra.Command {
	var options reportOptions
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Judge a saved run again with no cluster, and write the reports",
		Long: `Judge a saved run again with no cluster, and write the reports.

DIR is a run's artifacts folder. Its ledger is only read. Other size limits, waivers
and baselines can be tried; a longer window or more edits make the verdict inconclusive.

Exit codes: 0 pass, 1 fail, 2 a ledger that cannot be read, a bad profile, baseline or usage,
3 inconclusive, 4 the run had failed or was cut short.`,
		Example: "  handsoff report _artifacts\n  handsoff report _artifacts --patch-bytes 4Ki --artifacts stricter\n  handsoff report _artifacts -f my.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.dir = args[0]; filepath.Base(options.dir) == ledger.FileName {
				options.dir = filepath.Dir(options.dir)
			}
			options.NoBaseline = cmd.Flags().Changed("baseline") && options.baseline == ""
			// Nearly all that is read stays, so the default would double a long ledger's memory.
			defer debug.SetGCPercent(debug.SetGCPercent(25))
			*code, err = options.report(cmd.OutOrStdout())
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Profile, "profile", "f", "", "a profile whose limits, allow, refusals, waivers and failOn replace the run's")
	sizeFlag := func(size *policy.Bytes, name, bounded string) {
		flags.Func(name, "`size` limit for "+bounded, func(text string) error { return size.UnmarshalText([]byte(text)) })
	}
	sizeFlag(&options.Sizes.PatchBytes, "patch-bytes", "every PATCH body, such as 32Ki")
	sizeFlag(&options.Sizes.UpdateBytes, "update-bytes", "every create, update or apply body")
	sizeFlag(&options.Sizes.AnnotationBytes, "annotation-bytes", "the operator's annotations on any object")
	flags.StringVar(&options.artifacts, "artifacts", "", "folder for the reports (default DIR)")
	flags.StringVar(&options.baseline, "baseline", "", `an earlier run's report.json, in place of the run's own baseline; "" for none`)
	flags.BoolVarP(&options.verbose, "verbose", "v", false, verboseUsage)
	return cmd
}

func (o reportOptions) report(console io.Writer) (int, error) {
	if o.baseline != "" {
		earlier, err := report.ReadEarlier(o.baseline)
		// A run may be tried against its own report, unless that has causes which are new against another baseline.
		hasNewCauses := earlier.Report.Baseline != nil && earlier.Report.Verdict == judge.Fail
		if hasNewCauses || !report.IsReportIn(o.baseline, o.dir) {
			if err := report.RefuseOwnReport(o.baseline, cmp.Or(o.artifacts, o.dir)); err != nil {
				return session.ExitUsage, err
			}
		}
		if err != nil {
			return session.ExitUsage, errors.Join(err, o.withdraw())
		}
		o.Earlier = &earlier
	}
	folder, err := report.OpenSaved(o.dir, cmp.Or(o.artifacts, o.dir))
	if err != nil {
		return session.ExitUsage, errors.Join(err, o.withdraw())
	}
	defer folder.Close()
	h, err := history.Load(folder.Entries())
	if err == nil {
		rejudge.DoubtUnknownChecks(h, judge.BuiltInChecks())
		err = rejudge.Apply(h, o.Terms)
	}
	if err != nil {
		return session.ExitUsage, errors.Join(err, o.withdraw())
	}

	result := report.Last(h)
	result.Verbose = o.verbose
	if err = folder.WriteLast(result, h); err != nil {
		result, err = folder.Retract(result, err)
	}
	fmt.Fprint(console, report.Console(result, folder.Dir))
	return runner.ExitCode(result.Verdict), err
}

// withdraw removes what an earlier call wrote to a folder of its own. A mistyped command must not cost a run its reports.
func (o reportOptions) withdraw() error {
	_, err := os.Stat(filepath.Join(o.artifacts, ledger.FileName))
	if o.artifacts == "" || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return report.Withdraw(o.artifacts)
}
