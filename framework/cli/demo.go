package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/commands/demo"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

const (
	demoCheck    = "scope/created"
	demoOperator = "demo-operator"

	demoIntroduction = `The demo's operator claims to act only on ConfigMaps with the label demo/managed=true.
A fault is planted in it. handsoff now gives it near misses of that label on a real API server.

`
	demoConclusion = `
That FAIL is the planted fault, caught: the operator wrote to ConfigMaps that are not its own,
and undid that at once, so the objects themselves show nothing.

To see it pass, take --faulty out of %[1]s, and run every check:
  %[2]s && %[3]s run

To test your own operator, go to its folder:
  %[3]s init                     # a kubebuilder or operator-sdk project
  %[3]s init -- ./my-operator    # any other, in any language
`
)

func demoCommand(code *int) *cobra.Command {
	return &cobra.Command{
		Use:   "demo [FOLDER]",
		Short: "Watch a planted fault being caught",
		Long: `Watch a planted fault being caught. The operator is built in, so neither Go nor Docker is needed.

The profile, its sample and the reports stay in FOLDER, or else in a new temporary folder.

Exit codes: 0 the fault was caught, 2 the folder cannot be used, 3 inconclusive, 4 anything else.`,
		Example:           "  handsoff demo\n  handsoff demo playground",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, folder []string) error {
			path, err := writeDemo(folder)
			if err != nil {
				return err
			}
			dir := filepath.Dir(path)
			config := session.Config{Profile: path, ProfileAsGiven: path, Artifacts: filepath.Join(dir, "_artifacts"), Checks: allChecks()}
			if err := config.Select(demoCheck); err != nil {
				return err
			}

			fmt.Fprint(cmd.OutOrStdout(), demoIntroduction)
			switch *code, err = run(config); *code {
			case session.ExitFail:
				*code = session.ExitPass
				fmt.Fprintf(cmd.OutOrStdout(), demoConclusion, path, shellescape.QuoteCommand([]string{"cd", dir}), shellescape.Quote(selfName()))
			case session.ExitPass:
				*code, err = session.ExitError, errors.New("the planted fault was not caught, which is a defect in handsoff")
			}
			return err
		},
	}
}

// writeDemo returns the profile's path.
func writeDemo(named []string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	var dir string
	if len(named) == 0 {
		dir, err = os.MkdirTemp("", "handsoff-demo-")
	} else {
		dir, err = named[0], os.MkdirAll(named[0], 0o755)
	}
	if err != nil {
		return "", fmt.Errorf("making the demo's folder: %w", err)
	}
	path := filepath.Join(dir, defaultProfile)
	if err := demo.Write(path, []string{self, demoOperator, "--faulty"}); err != nil {
		return "", fmt.Errorf("%w; name another folder", err)
	}
	return path, nil
}

func demoOperatorCommand(code *int) *cobra.Command {
	var greeter demo.Greeter
	cmd := &cobra.Command{
		Use:    demoOperator,
		Short:  "Be the operator that the demo's profile runs",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			*code = session.ExitError
			return greeter.Run(cmd.Context(), os.Getenv("KUBECONFIG"))
		},
	}
	cmd.Flags().BoolVar(&greeter.Faulty, "faulty", false, "mark a ConfigMap before looking at its label")
	return cmd
}
