// Package cli is the handsoff command line.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/runner"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Main runs the command in os.Args, and returns the exit code.
// Call it first in main: the program is started again, to own the cluster.
func Main() int {
	if len(os.Args) == 3 && os.Args[1] == initWord {
		session.TakeOver(initWork)
	}
	return execute(rootCommand)
}

// execute takes an error for bad usage, unless the command has set another code.
func execute(command func(code *int) *cobra.Command) int {
	runner.TakeOver()

	code := session.ExitPass
	root := command(&code)
	root.SilenceErrors, root.SilenceUsage = true, true
	if failed, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", root.Name(), err)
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
		Version: report.Version(),
	}
	root.SetVersionTemplate("{{.Version}}\n")
	// The help lists the commands in the order that a newcomer needs them.
	cobra.EnableCommandSorting = false
	root.AddCommand(
		demoCommand(code), initCommand(code), validateCommand(code), runCommand(code),
		reportCommand(code), listCommand(), cleanCommand(code), imageCommand(code), sonobuoyCommand(code), versionCommand(), demoOperatorCommand(code),
	)
	for _, cmd := range root.Commands() {
		addCompletions(cmd)
	}
	return root
}

// defaultProfile is what init and demo write.
const defaultProfile = "handsoff.yaml"

var errNoProfile = errors.New("name a profile with -f, or in HANDSOFF_PROFILE")

// profileFlag is for a command that needs a profile, and may find the one in this folder.
func profileFlag(flags *pflag.FlagSet, path *string) {
	flags.StringVarP(path, "profile", "f", os.Getenv("HANDSOFF_PROFILE"), "the operator's profile, or $HANDSOFF_PROFILE, else "+defaultProfile)
	if _, err := os.Lstat(defaultProfile); err == nil && *path == "" {
		*path = defaultProfile
	}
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
