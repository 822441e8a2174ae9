package cli

import (
	"errors"
	"flag"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/commands/validate"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func validateCommand(code *int) *cobra.Command {
	var (
		path      string
		schema    bool
		overrides profile.Overrides
	)
	cmd := &cobra.Command{
		Use:   "validate [-f PROFILE] | --schema",
		Short: "Check a profile with no cluster, and show its controls and decoys",
		Long: `Check a profile with no cluster, and show its controls and decoys.

It reads the profile and its files as a run does, with the same flags for the cluster.
It builds nothing, starts nothing and writes no file.

Exit codes: 0 valid, 2 bad profile or usage.`,
		Example: "  handsoff validate -f my.yaml\n  handsoff validate --schema > profile.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if schema {
				text, err := profile.Schema()
				if err == nil {
					_, err = cmd.OutOrStdout().Write(text)
				}
				return err
			}
			if path == "" {
				return errNoProfile
			}
			loaded, err := validate.Load(path, profile.Options{Overrides: overrides, Checks: judge.BuiltInChecks()})
			if err != nil {
				*code = session.ExitUsage
				return errors.New(report.Printable(new(redact.Secrets).MaskText(err.Error())))
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), report.Printable(validate.Text(path, loaded)))
			return err
		},
	}
	flags := cmd.Flags()
	profileFlag(flags, &path)
	flags.BoolVar(&schema, "schema", false, "print the profile's JSON Schema, for an editor")
	cluster := flag.NewFlagSet("", flag.ContinueOnError)
	overrides.Register(cluster)
	flags.AddGoFlagSet(cluster)
	flags.Lookup("keep").Hidden = true
	cmd.MarkFlagsMutuallyExclusive("profile", "schema")
	return cmd
}
