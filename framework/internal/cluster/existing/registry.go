package existing

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Registry is a host and a path that this machine can push to, and the nodes can pull from. It implements cluster.Images.
type Registry string

// tagLength is how much of its digest names an image.
const tagLength = 12

// Load loads nothing: the user's own images are theirs to push.
func (Registry) Load(context.Context, string) (bool, error) { return false, nil }

// Publish pushes with the credentials that `docker login` has stored, and refers to the image by digest.
func (r Registry) Publish(ctx context.Context, repository string, image v1.Image) (string, error) {
	digest, err := image.Digest()
	if err != nil {
		return "", err
	}
	target, err := name.NewRepository(string(r) + "/" + repository)
	if err != nil {
		return "", err
	}
	tag := target.Tag(digest.Hex[:tagLength])
	if err := remote.Write(tag, image, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("pushing %s: %w", tag, err)
	}
	return target.Digest(digest.String()).String(), nil
}
