package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/cluster/binaries"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and what it was built for",
		Example: "  handsoff version\n  handsoff --version    # the version alone",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "handsoff %s %s/%s, built with %s, Kubernetes %s by default\n",
				report.Version(), runtime.GOOS, runtime.GOARCH, runtime.Version(), binaries.DefaultVersion)
			return err
		},
	}
}
