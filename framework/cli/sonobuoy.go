package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/commands/sonobuoy"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func sonobuoyCommand(code *int) *cobra.Command {
	var (
		config session.Config
		only   string
	)
	cmd := &cobra.Command{
		Use:   "sonobuoy",
		Short: "Be the Sonobuoy plugin: run the checks in this pod's cluster, and hand the reports over",
		Long: `Be the Sonobuoy plugin: run the checks in this pod's cluster, and hand the reports over.

This is the only command that uses a pod's ServiceAccount. The profile and its files come
from the plugin's ConfigMap, and the operator must run in pods. The exit codes are run's.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return asPlugin(cmd.Context(), func(ctx context.Context, artifacts string) (err error) {
				if err := cobra.NoArgs(cmd, args); err != nil {
					return err
				}
				config.Artifacts = artifacts
				*code, err = runInOwnCluster(ctx, config, only)
				return err
			})
		},
	}
	// Sonobuoy would wait for minutes on a plugin that only printed its usage.
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, mistake error) error {
		if os.Getenv(sonobuoy.ResultsVariable) == "" {
			return mistake
		}
		return asPlugin(cmd.Context(), func(context.Context, string) error { return mistake })
	})
	flags := cmd.Flags()
	flags.StringVarP(&config.ProfileAsGiven, "profile", "f", cmp.Or(os.Getenv("HANDSOFF_PROFILE"), "profile.yaml"), "the profile's key in the plugin's ConfigMap, or $HANDSOFF_PROFILE")
	flags.StringVar(&config.Baseline, "baseline", os.Getenv("HANDSOFF_BASELINE"), "the key of an earlier report.json in that ConfigMap, or $HANDSOFF_BASELINE")
	flags.StringVar(&only, "only", os.Getenv("HANDSOFF_ONLY"), "families and checks to run, such as scope,size/growth, or $HANDSOFF_ONLY")
	flags.StringVar(&config.Overrides.RecorderImage, "recorder-image", "", "image of this same handsoff (default the plugin's own)")
	flags.IntVar(&config.Procs, "procs", 0, procsUsage)
	return cmd
}

func asPlugin(ctx context.Context, work sonobuoy.Work) error {
	dir := os.Getenv(sonobuoy.ResultsVariable)
	if dir == "" {
		return fmt.Errorf("$%s is not set: Sonobuoy runs this command in a pod; elsewhere, use `handsoff run`", sonobuoy.ResultsVariable)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return sonobuoy.Results{Dir: dir, Grace: sonobuoy.Grace}.Deliver(ctx, work)
}

func runInOwnCluster(ctx context.Context, config session.Config, only string) (int, error) {
	config.Profile, config.Baseline, config.Checks = inConfigMap(config.ProfileAsGiven), inConfigMap(config.Baseline), allChecks()
	if config.Procs < 0 {
		return session.ExitUsage, errBadProcs
	}
	if err := config.Select(only); err != nil {
		return session.ExitUsage, err
	}

	private, err := os.MkdirTemp("", "sonobuoy-")
	if err != nil {
		return session.ExitError, fmt.Errorf("set TMPDIR to a folder that the plugin can write to, such as /dev/shm: %w", err)
	}
	defer os.RemoveAll(private)
	if err := useOwnCluster(ctx, &config.Overrides, private); err != nil {
		return session.ExitError, err
	}
	if err := refuseCommands(config.Profile, profile.Options{Overrides: config.Overrides, Checks: judge.BuiltInChecks()}); err != nil {
		return session.ExitUsage, err
	}
	if ctx.Err() != nil {
		return session.ExitError, session.ErrInterrupted
	}
	return run(config)
}

func inConfigMap(key string) string {
	if key == "" || filepath.IsAbs(key) {
		return key
	}
	return filepath.Join(os.Getenv(sonobuoy.ConfigVariable), key)
}

// useOwnCluster leads a run to the cluster of this pod, by a kubeconfig in dir.
func useOwnCluster(ctx context.Context, overrides *profile.Overrides, dir string) error {
	overrides.Kubeconfig = filepath.Join(dir, "kubeconfig")
	pod, err := sonobuoy.ThisPod()
	if err != nil {
		return err
	}
	if overrides.RecorderImage == "" {
		if overrides.RecorderImage, err = pod.Image(ctx); err != nil {
			return fmt.Errorf("finding the plugin's own image, which --recorder-image can name: %w", err)
		}
	}
	return pod.WriteKubeconfig(overrides.Kubeconfig)
}

// refuseCommands keeps an operator out of this container, where it could read the plugin's token.
func refuseCommands(path string, options profile.Options) error {
	loaded, err := profile.Load(path, options)
	if err != nil {
		return err
	}
	for _, operator := range loaded.Programs() {
		if !operator.InCluster() {
			return operator.Position.Errorf("under Sonobuoy an operator runs in pods; give `manifests`, `kustomize` or `helm` in place of `command`")
		}
	}
	return nil
}
