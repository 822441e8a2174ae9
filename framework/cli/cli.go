// Package cli is the handsoff command line.
package cli

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/runner"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Main runs the command in os.Args, and returns the exit code.
// Call it first in main: the program is started again, to own the cluster.
func Main() int {
	if isInitWorker() {
		return initWork()
	}
	runner.TakeOver()

	code := session.ExitPass
	if failed, err := rootCommand(&code).ExecuteC(); err != nil {
		fmt.Fprintf(os.Stderr, "handsoff: %v\n", err)
		if code == session.ExitPass {
			fmt.Fprintf(os.Stderr, "See '%s --help'.\n", failed.CommandPath())
			return session.ExitUsage
		}
	}
	return code
}

func rootCommand(code *int) *cobra.Command {
	root := &cobra.Command{
		Use: "handsoff",
		Long: `Prove that a Kubernetes operator leaves alone what its filters exclude, and that its writes stay bounded.

handsoff starts a real API server, runs the unmodified operator behind a recording proxy, and
judges every request. It never uses your kubeconfig unless you name it.`,
		Example: `  handsoff demo                     # watch a planted fault being caught
  handsoff init                     # write handsoff.yaml for the kubebuilder project in this folder
  handsoff init -- ./my-operator    # or for any operator, from what it watches
  handsoff run -f handsoff.yaml     # get the verdict`,
		Version:       report.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	// The help lists the commands in the order that a newcomer needs them.
	cobra.EnableCommandSorting = false
	root.AddCommand(
		demoCommand(code), initCommand(code), withDefaultProfile(validateCommand(code)), withDefaultProfile(runCommand(code)),
		reportCommand(code), listCommand(), cleanCommand(code), imageCommand(code), sonobuoyCommand(code), versionCommand(), demoOperatorCommand(code),
	)
	for _, cmd := range root.Commands() {
		addCompletions(cmd)
	}
	return root
}

// defaultProfile is what init and demo write.
const defaultProfile = "handsoff.yaml"

// withDefaultProfile has a command that needs a profile find the one in this folder.
func withDefaultProfile(cmd *cobra.Command) *cobra.Command {
	flag := cmd.Flags().Lookup("profile")
	cmd.Use, flag.Usage = strings.Replace(cmd.Use, "-f PROFILE", "[-f PROFILE]", 1), flag.Usage+", else "+defaultProfile
	if _, err := os.Lstat(defaultProfile); err == nil && flag.Value.String() == "" {
		_ = flag.Value.Set(defaultProfile) // It is a string.
	}
	return cmd
}

// selfName is what a person types to run this program, also from another folder.
func selfName() string {
	self, err := os.Executable()
	if err != nil {
		return "handsoff"
	}
	onPath, _ := exec.LookPath("handsoff")
	mine, _ := os.Stat(self)
	if found, err := os.Stat(onPath); err == nil && os.SameFile(mine, found) {
		return "handsoff"
	}
	return self
}
