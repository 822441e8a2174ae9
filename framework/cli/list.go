package cli

import (
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func listCommand() *cobra.Command {
	known := session.Selectable(allChecks())
	return &cobra.Command{
		Use:       "list [FAMILY | CHECK]...",
		Short:     "List the checks, and what each requires of an operator",
		Long:      "List the checks, and what each requires of an operator. --only and a profile's `skip` take these ids.\nThe deep ones run only with --deep, or when --only names them.",
		Example:   "  handsoff list\n  handsoff list scope",
		Args:      cobra.ArbitraryArgs,
		ValidArgs: known,
		RunE: func(cmd *cobra.Command, names []string) error {
			for _, name := range names {
				if !slices.Contains(known, name) {
					return fmt.Errorf("no check or family is called %q; %s", name, yamlfile.Suggest(name, known))
				}
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, check := range allChecks() {
				if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return profile.Selects(name, check.ID) }) {
					fmt.Fprintf(table, "%s\t%s\n", check.ID, check.Says)
				}
			}
			return table.Flush()
		},
	}
}
