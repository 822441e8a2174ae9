// Package cli is the handsoff command line.
package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/framework/internal/conductor"
	"github.com/handsoff-e2e/handsoff/framework/internal/session"
)

// Main runs the command in os.Args with these checks, and returns the exit code.
// Call it first in main: the program is started again, to own the cluster and to run the specs.
func Main(checks []framework.Check) int {
	conductor.TakeOver()
	if isWorker() {
		return work(checks)
	}

	code := session.ExitPass
	root := &cobra.Command{
		Use:           "handsoff",
		Short:         "Prove that a Kubernetes operator leaves alone what its filters exclude, and that its writes stay bounded",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(runCommand(checks, &code), validateCommand(checks, &code), reportCommand(checks, &code), cleanCommand(checks, &code), imageCommand(&code), sonobuoyCommand(checks, &code))
	if failed, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(os.Stderr, "handsoff: %v\n", err)
		if code == session.ExitPass {
			fmt.Fprintf(os.Stderr, "See '%s --help'.\n", failed.CommandPath())
			return session.ExitUsage
		}
	}
	return code
}
