package kops

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// callTimeout bounds the calls that only read.
const callTimeout = 3 * time.Minute

// call is one run of kops.
type call struct {
	// step names its log.
	step    string
	args    []string
	timeout time.Duration
	// stdout is nil for the step's log.
	stdout io.Writer
}

// refusal is a call that ran to its end and failed.
type refusal struct {
	step, cause string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("kops %s failed: %s (see logs/kops/%[1]s.log)", r.step, clip(r.cause))
}

// about names the cluster and the store in full, so that no default of the user's decides either.
func (c *Cluster) about(name string, args ...string) []string {
	return append(args, "--name", name, "--state", string(c.spec.StateStore))
}

func commandLine(args []string) string {
	return shellescape.QuoteCommand(append([]string{"kops"}, args...))
}

func (c *Cluster) log(step string) *logs.Log { return c.host.Logs.Open("kops/" + step) }

func (c *Cluster) run(ctx context.Context, call call) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, call.timeout,
		fmt.Errorf("kops %s did not end within %s (see logs/kops/%[1]s.log)", call.step, call.timeout))
	defer cancel()

	log := c.log(call.step)
	fmt.Fprintf(log, "%s $ %s\n", time.Now().UTC().Format(time.TimeOnly), commandLine(call.args))
	var stderr bytes.Buffer
	cmd := exec.Command("kops", call.args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.environment(), call.stdout, io.MultiWriter(log, &stderr)
	if call.stdout == nil {
		cmd.Stdout = log
	}
	err := process.Run(ctx, cmd)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &refusal{step: call.step, cause: causeOf(c.host.Secrets.MaskText(stderr.String()), err)}
}

// environment keeps the cloud's credentials, and drops what leads to another cluster.
// kops reads and rewrites $KUBECONFIG in commands that have no flag for it.
func (c *Cluster) environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "KOPS_CLUSTER_NAME=") || strings.HasPrefix(variable, "KUBERNETES_")
	})
	return append(kept, "KUBECONFIG="+c.path(kubeconfigFile))
}

// causeOf finds kops's own account of a failure, which follows its log lines.
func causeOf(stderr string, exit error) string {
	stderr = "\n" + strings.TrimSpace(stderr)
	for _, opening := range []string{"\nError: ", "\npanic: "} {
		if at := strings.LastIndex(stderr, opening); at >= 0 {
			// A bad flag is followed by the whole help text, and a panic by its stacks.
			cause, _, _ := strings.Cut(strings.TrimPrefix(stderr[at+1:], "Error: "), "\nUsage:")
			cause, _, _ = strings.Cut(cause, "\ngoroutine ")
			return cause
		}
	}
	if last := stderr[strings.LastIndexByte(stderr, '\n')+1:]; last != "" {
		return fmt.Sprintf("%v, after %s", exit, last)
	}
	return exit.Error()
}

const causeWidth = 400

// clip makes one line of bounded length.
func clip(text string) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > causeWidth {
		text = text[:causeWidth] + " ..."
	}
	return strings.ToValidUTF8(text, "")
}
