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
	kindlog "sigs.k8s.io/kind/pkg/log"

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
	var silence error
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		e := &engine{kindcluster.NewProvider(options[program], kindcluster.ProviderWithLogger(logger{log})), program}
		limited, cancel := context.WithTimeoutCause(ctx, engineTimeout, fmt.Errorf("no answer in %s", engineTimeout))
		err := e.run(limited, io.Discard, "ps", "--quiet")
		if err == nil && len(programs) > 1 {
			err = e.refuseShim(limited)
		}
		cancel()
		if err == nil || ctx.Err() != nil {
			return e, context.Cause(ctx)
		}
		silence = cmp.Or(silence, fmt.Errorf("kind needs a container engine, and that of %s does not answer: %w", program, err))
	}
	return nil, cmp.Or(silence, fmt.Errorf("kind needs a container engine, and there is no %s on PATH", strings.Join(programs, " or ")))
}

// refuseShim fails for a docker that is Podman or nerdctl under that name, which kind has to drive differently.
func (e *engine) refuseShim(ctx context.Context) error {
	if e.program != docker {
		return nil
	}
	var version strings.Builder
	if err := e.run(ctx, &version, "-v"); err != nil {
		return err
	}
	if said := strings.TrimSpace(version.String()); said != "" && !strings.HasPrefix(said, "Docker version") {
		return fmt.Errorf("it is not Docker but %q; put that program on PATH under its own name", said)
	}
	return nil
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
	var id strings.Builder
	if e.run(ctx, &id, "image", "inspect", "--format={{.Id}}", "--", image) != nil {
		return ""
	}
	// Podman leaves out the algorithm.
	return "sha256:" + strings.TrimPrefix(strings.TrimSpace(id.String()), "sha256:")
}

// isFromRegistry reports whether the engine knows of a registry that may have the image.
func (e *engine) isFromRegistry(ctx context.Context, image string) bool {
	var digests strings.Builder
	err := e.run(ctx, &digests, "image", "inspect", "--format={{.RepoDigests}}", "--", image)
	return err == nil && strings.Contains(digests.String(), "@") && !strings.HasPrefix(image, "localhost/")
}

// logger gives kind's library a file to write to.
type logger struct{ out io.Writer }

func (l logger) Info(message string)               { fmt.Fprintln(l.out, message) }
func (l logger) Infof(format string, args ...any)  { l.Info(fmt.Sprintf(format, args...)) }
func (l logger) Warn(message string)               { l.Info(message) }
func (l logger) Warnf(format string, args ...any)  { l.Infof(format, args...) }
func (l logger) Error(message string)              { l.Info(message) }
func (l logger) Errorf(format string, args ...any) { l.Infof(format, args...) }
func (logger) Enabled() bool                       { return true }

// V leaves out the debugging levels, which print a bootstrap token.
func (l logger) V(level kindlog.Level) kindlog.InfoLogger {
	if level > 0 {
		return kindlog.NoopInfoLogger{}
	}
	return l
}
