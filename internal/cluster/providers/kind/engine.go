package kind

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	kindcmd "sigs.k8s.io/kind/pkg/cmd"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// engineTimeout is for an engine that accepts the connection and says nothing.
const engineTimeout = 20 * time.Second

const (
	docker = "docker"
	podman = "podman"
)

// engine is the container engine, and kind's library set to use it.
type engine struct {
	*kindcluster.Provider
	program string
}

// findEngine returns the first that answers, in kind's own order. kind's output goes to log.
func findEngine(ctx context.Context, log io.Writer) (*engine, error) {
	options := map[string]kindcluster.ProviderOption{
		docker: kindcluster.ProviderWithDocker(), "nerdctl": kindcluster.ProviderWithNerdctl("nerdctl"), podman: kindcluster.ProviderWithPodman(),
	}
	programs := slices.Sorted(maps.Keys(options))
	if chosen := os.Getenv("KIND_EXPERIMENTAL_PROVIDER"); options[chosen] != nil {
		programs = []string{chosen}
	}
	// It leaves out the debugging levels, which print a bootstrap token.
	logger := kindcmd.NewLogger()
	logger.(interface{ SetWriter(io.Writer) }).SetWriter(log)
	var failure error
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		e := &engine{kindcluster.NewProvider(options[program], kindcluster.ProviderWithLogger(logger)), program}
		limited, cancel := context.WithTimeoutCause(ctx, engineTimeout, fmt.Errorf("no answer in %s", engineTimeout))
		_, err := e.output(limited, "ps", "--quiet")
		if err == nil && program == docker && len(programs) > 1 {
			err = e.refuseShim(limited)
		}
		cancel()
		if err == nil || ctx.Err() != nil {
			return e, context.Cause(ctx)
		}
		failure = cmp.Or(failure, fmt.Errorf("kind needs a container engine, and that of %s does not answer: %w", program, err))
	}
	return nil, cmp.Or(failure, fmt.Errorf("kind needs a container engine, and there is no %s on PATH", strings.Join(programs, " or ")))
}

// refuseShim fails for a docker that is Podman or nerdctl under that name, which kind has to drive differently.
func (e *engine) refuseShim(ctx context.Context) error {
	version, err := e.output(ctx, "-v")
	if err == nil && version != "" && !strings.HasPrefix(version, "Docker version") {
		return fmt.Errorf("it is not Docker but %q; put that program on PATH under its own name", version)
	}
	return err
}

// output is run for a short answer.
func (e *engine) output(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := e.run(ctx, &stdout, args...)
	return strings.TrimSpace(stdout.String()), err
}

// run fails with what the program printed.
func (e *engine) run(ctx context.Context, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.Command(e.program, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	err := process.Run(ctx, cmd)
	if err != nil && ctx.Err() == nil && stderr.Len() > 0 {
		return errors.New(strings.TrimSpace(stderr.String()))
	}
	return err
}

// imageID returns "" for an image that the engine does not have.
func (e *engine) imageID(ctx context.Context, image string) string {
	id, err := e.output(ctx, "image", "inspect", "--format={{.Id}}", "--", image)
	if err != nil {
		return ""
	}
	// Podman leaves out the algorithm.
	return "sha256:" + strings.TrimPrefix(id, "sha256:")
}

// isFromRegistry reports whether the engine knows of a registry that may have the image.
func (e *engine) isFromRegistry(ctx context.Context, image string) bool {
	digests, err := e.output(ctx, "image", "inspect", "--format={{.RepoDigests}}", "--", image)
	return err == nil && strings.Contains(digests, "@") && !strings.HasPrefix(image, "localhost/")
}
