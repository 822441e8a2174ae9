package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// deployerFlags are the flags of `handsoff run` that the deployer has settled.
var deployerFlags = []string{"artifacts", "provider", "kubernetes-version", "kubeconfig", "context", "cluster-config", "keep"}

// TesterMain is Main for a kubetest2 tester: it is `handsoff run` on the cluster that the deployer hands over.
// Call it first in main.
func TesterMain() int { return execute(testerCommand) }

func testerCommand(code *int) *cobra.Command {
	run := runCommand(code)
	tester := &cobra.Command{
		Use:     "kubetest2-tester-handsoff [-f PROFILE]",
		Short:   "Run the handsoff checks on the cluster in the deployer's $KUBECONFIG, and write the reports to $ARTIFACTS",
		Example: "  kubetest2 kind --up --down --test=handsoff -- -f my.yaml --only scope",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := useDeployersCluster(run.Flags()); err != nil {
				return err
			}
			// A deployer that gets a signal exits without telling its tester.
			process.WhenOrphaned(func() { _ = syscall.Kill(os.Getpid(), syscall.SIGTERM) })
			return run.RunE(run, nil)
		},
	}
	// kubetest2 first calls `--help ARGS`, so a flag that is unknown here stops it before it makes a cluster.
	run.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(deployerFlags, flag.Name) {
			tester.Flags().AddFlag(flag)
		}
	})
	return tester
}

func useDeployersCluster(flags *pflag.FlagSet) error {
	path := os.Getenv("KUBECONFIG")
	switch files := len(filepath.SplitList(path)); {
	case os.Getenv("KUBETEST2_RUN_ID") == "":
		return errors.New("only kubetest2 may start this, as $KUBECONFIG would be your own otherwise; use `handsoff run --kubeconfig`")
	case files == 0:
		return errors.New("the deployer handed over no $KUBECONFIG; for kops, pass it --env=KUBECONFIG=FILE")
	case files > 1:
		return fmt.Errorf("$KUBECONFIG lists %d files, and handsoff tests one cluster", files)
	}

	name := flags.Lookup("reuse").Value.String()
	if name == "" {
		return flags.Set("kubeconfig", path)
	}
	// Images can be loaded only through kind, which finds a cluster by its name.
	config, err := clientcmd.LoadFromFile(path)
	if err != nil {
		return fmt.Errorf("reading the deployer's kubeconfig: %w", err)
	}
	if config.CurrentContext != "kind-"+name {
		return fmt.Errorf("--reuse=%s is not the deployer's cluster, whose context is %q", name, config.CurrentContext)
	}
	return flags.Set("provider", "kind")
}
