package cli

import (
	"errors"
	"flag"
	"os"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/base/terminal"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

const (
	procsUsage   = "how many checks act at once (default all)"
	verboseUsage = "show every cause in full, and a line for each check"
)

var errBadProcs = errors.New("--procs cannot be negative")

func runCommand(code *int) *cobra.Command {
	var (
		config session.Config
		only   string
	)
	cmd := &cobra.Command{
		Use:   "run [-f PROFILE]",
		Short: "Start a cluster and the operator, run the checks, and write the reports",
		Long: `Start a cluster and the operator, run the checks, and write the reports.

Exit codes: 0 pass, 1 fail, 2 bad profile, baseline or usage, 3 inconclusive,
4 the cluster or the harness failed, or the run was interrupted.`,
		Example: "  handsoff run -f my.yaml\n  handsoff run -f my.yaml --only scope,size/growth --artifacts out\n  handsoff run -f my.yaml --provider kind --keep\n  handsoff run -f my.yaml --deep\n  handsoff run -f my.yaml --baseline known.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			config.Checks = allChecks()
			config.ProfileAsGiven, config.Artifacts = config.Profile, session.ArtifactsDir(config.Artifacts)
			switch err = config.Select(only); {
			case config.Profile == "":
				err = errNoProfile
			case config.Procs < 0:
				err = errBadProcs
			}
			if err != nil {
				session.Refuse(config, err)
				return err
			}
			*code, err = run(config)
			return err
		},
	}
	flags := cmd.Flags()
	profileFlag(flags, &config.Profile)
	flags.StringVar(&config.Artifacts, "artifacts", "", "folder for the reports (default $ARTIFACTS, else _artifacts)")
	flags.StringVar(&only, "only", "", "families and checks to run, such as scope,size/growth")
	flags.StringVar(&config.Baseline, "baseline", "", session.BaselineUsage)
	flags.BoolVarP(&config.Verbose, "verbose", "v", false, verboseUsage)
	overrides := flag.NewFlagSet("", flag.ContinueOnError)
	config.Overrides.Register(overrides)
	config.Deep.Register(overrides)
	session.RegisterRunLimit(overrides, &config.RunLimit)
	flags.AddGoFlagSet(overrides)
	flags.IntVar(&config.Procs, "procs", 0, procsUsage)
	return cmd
}

// run returns the runner's exit code.
func run(config session.Config, args ...string) (int, error) {
	screen := terminal.Open(os.Stdout, os.Stderr)
	defer screen.Close()
	running, err := session.Open(config, args, screen.Stdout, screen.Stderr)
	if errors.Is(err, report.ErrOwnReport) {
		return session.ExitUsage, err
	} else if err != nil {
		return session.ExitError, err
	}
	session.OnSignal(running.Interrupt)
	return running.Wait()
}
