package existing

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/handsoff-e2e/handsoff/internal/cluster/image"
)

// Registry is a host and a path that this machine can push to, and the nodes can pull from. It implements cluster.Images.
type Registry string

// Load loads nothing: the user's own images are theirs to push.
func (Registry) Load(context.Context, string) (bool, error) { return false, nil }

// Publish pushes the image under a tag of its own, which keeps a registry from collecting it.
func (r Registry) Publish(ctx context.Context, repository string, built v1.Image) (string, error) {
	digest, err := built.Digest()
	if err != nil {
		return "", err
	}
	tag, err := name.NewTag(fmt.Sprintf("%s/%s:%.12s", strings.TrimSuffix(string(r), "/"), repository, digest.Hex))
	if err != nil {
		return "", err
	}
	return image.Push(ctx, tag, built)
}
