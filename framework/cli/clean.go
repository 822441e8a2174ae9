package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/inventory"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/existing"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kept"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/kind"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

type cleanOptions struct {
	profile, kubeconfig, context, reuse, delete string
}

func cleanCommand(code *int) *cobra.Command {
	var options cleanOptions
	cmd := &cobra.Command{
		Use:   "clean -f PROFILE | --kubeconfig FILE | --reuse NAME | --delete NAME",
		Short: "Remove what a killed or kept run left",
		Long: `Remove what a killed or kept run left.

In a cluster that a run did not make, it lists each object before it creates it. This
deletes what is on the lists of runs that have ended, and nothing else.`,
		Example: "  handsoff clean --kubeconfig staging.yaml\n  handsoff clean --delete handsoff-x7k2m9qa\n  handsoff clean --delete local",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.profile != "" {
				if err := options.readProfile(); err != nil {
					return err
				}
			}
			err := options.clean(cmd.Context())
			if err != nil && !yamlfile.IsError(err) {
				*code = session.ExitError
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.profile, "profile", "f", "", "a profile that names the cluster to clean")
	flags.StringVar(&options.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster to clean")
	flags.StringVar(&options.context, "context", "", "context in that kubeconfig (default its current one)")
	flags.StringVar(&options.reuse, "reuse", "", "name of the kind cluster to clean")
	flags.StringVar(&options.delete, "delete", "", "name of a kind cluster that handsoff made, or local for the kept one, to delete it whole")
	cmd.MarkFlagsOneRequired("profile", "kubeconfig", "reuse", "delete")
	cmd.MarkFlagsMutuallyExclusive("profile", "kubeconfig", "reuse", "delete")
	return cmd
}

func (o *cleanOptions) readProfile() error {
	loaded, err := profile.Load(o.profile, profile.Options{Overrides: profile.Overrides{Context: o.context}, Checks: judge.BuiltInChecks()})
	if err != nil {
		return err
	}
	if o.kubeconfig, o.context, o.reuse = loaded.Cluster.Kubeconfig, loaded.Cluster.Context, loaded.Cluster.Reuse; o.kubeconfig+o.reuse == "" {
		return yamlfile.Position{File: o.profile}.Errorf("it names no cluster that outlives a run; give --kubeconfig, --reuse or --delete")
	}
	return nil
}

func (o *cleanOptions) clean(ctx context.Context) error {
	say := func(line string) { fmt.Println(report.Printable(line)) }
	var provider cluster.Provider
	switch {
	case o.delete == kept.Name:
		found, err := kept.Delete(ctx)
		if err == nil && found {
			say("local: stopped")
		} else if err == nil {
			say("no local cluster is kept")
		}
		return err
	case o.delete != "":
		if err := kind.Delete(ctx, o.delete); err != nil {
			return err
		}
		say(o.delete + ": deleted")
		return nil
	case o.reuse != "":
		provider = &kind.Cluster{Reuse: o.reuse}
	default:
		provider = &existing.Cluster{Kubeconfig: o.kubeconfig, Context: o.context}
	}

	// Neither provider makes anything, so there is nothing to take down.
	secrets := &redact.Secrets{}
	access, err := provider.Up(ctx, cluster.Host{Logs: logs.NewSet(secrets), Secrets: secrets, Progress: say, Note: say})
	if err != nil {
		return err
	}
	client, err := kube.NewClient(access.Admin, func() bool { return true })
	if err != nil {
		return err
	}
	found, err := inventory.Clean(ctx, client, say)
	if !found && err == nil {
		say("no run has left anything")
	}
	return err
}
