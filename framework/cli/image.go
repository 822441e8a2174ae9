package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/spf13/cobra"

	"github.com/handsoff-e2e/handsoff/internal/cluster/image"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// nodeArchitectures are those that Kubernetes is released for.
var nodeArchitectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

type imageOptions struct {
	tag, output, architecture string
	push                      bool
}

func imageCommand(code *int) *cobra.Command {
	var options imageOptions
	cmd := &cobra.Command{
		Use:   "image --tag NAME:TAG (--output FILE | --push)",
		Short: "Write or push a container image of this program",
		Long: `Write or push a container image of this program, and print its name.

It is the image of the Sonobuoy plugin, and what --recorder-image takes. No Dockerfile
and no daemon are needed. For another system or architecture than this program's,
handsoff is compiled, which needs Go and a module that requires it.`,
		Example: "  handsoff image --tag handsoff:dev --output handsoff.tar\n  handsoff image --tag registry.example/team/handsoff:v1 --push",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tag, err := options.check()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			reference, err := options.deliver(ctx, tag)
			if err != nil {
				*code = session.ExitError
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), reference)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.tag, "tag", "t", "", "the image's name and tag")
	flags.StringVarP(&options.output, "output", "o", "", "archive to write, for docker load or kind load image-archive")
	flags.BoolVar(&options.push, "push", false, "push it, with the credentials of docker login")
	flags.StringVar(&options.architecture, "architecture", runtime.GOARCH, "the nodes' architecture")
	return cmd
}

func (o imageOptions) check() (name.Tag, error) {
	tag, err := name.NewTag(o.tag)
	switch {
	case o.tag == "":
		return tag, errors.New("name the image with --tag")
	case err != nil:
		return tag, fmt.Errorf("--tag: %q is not an image's name and tag, such as handsoff:dev", o.tag)
	case o.push == (o.output != ""):
		return tag, errors.New("give either --output or --push")
	case !slices.Contains(nodeArchitectures, o.architecture):
		return tag, fmt.Errorf("--architecture: %q is not one of %s", o.architecture, strings.Join(nodeArchitectures, ", "))
	}
	return tag, nil
}

// deliver returns the name to put in a pod.
func (o imageOptions) deliver(ctx context.Context, tag name.Tag) (string, error) {
	dir, err := os.MkdirTemp("", "handsoff-image-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	built, err := image.OfSelf(ctx, o.architecture, dir)
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return "", err
	}
	if o.push {
		return image.Push(ctx, tag, built)
	}
	if err := writeImage(o.output, tag, built); err != nil {
		return "", fmt.Errorf("writing %s: %w", o.output, err)
	}
	return tag.String(), nil
}

// writeImage leaves no half of an archive.
func writeImage(path string, tag name.Tag, built v1.Image) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it exists, and is not a regular file")
	}
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new")
	defer os.Remove(draft)
	if err := tarball.WriteToFile(draft, tag, built); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
