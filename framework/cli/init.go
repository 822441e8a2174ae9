package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/handsoff-e2e/handsoff/internal/base/terminal"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/proposal"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func initCommand(code *int) *cobra.Command {
	var request proposal.Request
	var try bool
	cmd := &cobra.Command{
		Use:   "init [flags] [-- COMMAND [ARGUMENT]...]",
		Short: "Write a profile for the operator in this folder, or for a command",
		Long: `Write a commented profile, and a sample for each kind that has none. No file is overwritten.

It reads the project in this folder: the kustomization, chart or manifests that deploy the operator,
its CRDs and its samples. It runs the command, or else the project's Go program, for a moment on a local
cluster, and proposes the kinds and samples that it serves. With neither, it writes a skeleton.

Exit codes: 0 written, 2 bad usage or a file in the way, 3 the operator ended or watched nothing,
4 the cluster or the build failed, or it was interrupted.`,
		Example: `  handsoff init
  handsoff init --try=false
  handsoff init -- ./bin/manager --watch-label=team=a
  handsoff init --setup crds/ -- LOG_LEVEL=debug kopf run -A handlers.py`,
		RunE: func(cmd *cobra.Command, command []string) (err error) {
			request.Command, request.OnlyRead = command, !try
			request.Try = try && cmd.Flags().Changed("try")
			if err := checkInit(request, cmd.ArgsLenAtDash()); err != nil {
				return err
			}
			text, _ := json.Marshal(request) // It is plain data.
			*code, err = run(session.Config{}, initWord, string(text))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&request.Profile, "profile", "f", defaultProfile, "the file to write")
	flags.StringArrayVar(&request.Setup, "setup", nil, "a file or folder to apply first, such as CRDs (default those found in this folder)")
	flags.BoolVar(&try, "try", true, "build the project's Go program, and run it as a command would be")
	flags.StringVar(&request.KubernetesVersion, "kubernetes-version", "", "Kubernetes version, such as 1.34")
	flags.DurationVar(&request.Timeout, "timeout", time.Minute, "how long the operator may take to start watching")
	return cmd
}

func checkInit(request proposal.Request, wordsBeforeDash int) error {
	words := slices.Concat(request.Command, request.Setup, []string{request.Profile})
	switch {
	case len(request.Command) > 0 && wordsBeforeDash != 0:
		return errors.New("put -- before the operator's command, and name the profile with -f")
	case request.Profile == "":
		return errors.New("-f needs a file's name")
	case slices.ContainsFunc(words, func(word string) bool { return !utf8.ValidString(word) }):
		return errors.New("an argument is not UTF-8, so a profile cannot hold it")
	case request.KubernetesVersion != "" && !profile.KubernetesVersion.MatchString(request.KubernetesVersion):
		return fmt.Errorf("--kubernetes-version: %q is not a version such as 1.34", request.KubernetesVersion)
	case request.Timeout <= 0:
		return errors.New("--timeout must be positive")
	}
	return nil
}

// initWord marks the process that does init's work. Like the runner, it outlives a kill of this one, to clean up.
const initWord = "internal-init"

func initWork(ctx context.Context, config session.Config) (int, error) {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	var request proposal.Request
	if err := json.Unmarshal([]byte(os.Args[2]), &request); err != nil {
		return session.ExitError, err
	}
	summary, err := propose(ctx, request, config.Dir)
	code := session.ExitError
	switch {
	case err == nil:
		fmt.Print(summary)
		return session.ExitPass, nil
	case errors.Is(err, probe.ErrSilent):
		code, err = session.ExitInconclusive, fmt.Errorf("%w\nNothing was written. If it needs CRDs, give them with --setup; if it starts slowly, raise --timeout", err)
	case yamlfile.IsError(err):
		code = session.ExitUsage
	}
	return code, errors.New(report.Printable(err.Error()))
}

func propose(ctx context.Context, request proposal.Request, dir string) (string, error) {
	proposed, err := proposal.New(request)
	if err != nil {
		return "", err
	}
	if err := learn(ctx, proposed, dir); err != nil {
		return "", err
	}
	return proposed.Write(shellescape.QuoteCommand([]string{"handsoff", "run", "-f", request.Profile}))
}

func learn(ctx context.Context, proposed *proposal.Proposal, dir string) error {
	terminal.SetStatus("trying the operator")
	began := time.Now()
	err := proposed.Learn(ctx, dir, func(line string) {
		fmt.Fprintf(os.Stderr, "[%5.1fs] %s\n", time.Since(began).Seconds(), report.Printable(line))
	})
	if yamlfile.IsError(err) {
		return fmt.Errorf("%w\nNothing was written. --setup applies more first, and `handsoff init --try=false` writes a profile that you can mend", err)
	}
	return err
}
