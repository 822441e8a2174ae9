package kind

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
)

// Load copies an image from the engine into each node. One that is named by digest would lose that on the way.
func (c *instance) Load(ctx context.Context, image string) (bool, error) {
	id := c.imageID(ctx, image)
	if id == "" || strings.Contains(image, "@") {
		return false, context.Cause(ctx)
	}
	c.progress("load     " + image)
	return true, c.importArchive(image, id, func(archive io.Writer) error { return c.run(ctx, archive, "save", "--", image) })
}

// Publish names the image under a host that cannot exist, so that no node ever pulls it.
func (c *instance) Publish(_ context.Context, repository string, image v1.Image) (string, error) {
	id, err := image.ConfigName()
	if err != nil {
		return "", err
	}
	tag, err := name.NewTag(fmt.Sprintf("handsoff.invalid/%s:%.12s", repository, id.Hex))
	if err != nil {
		return "", err
	}
	return tag.String(), c.importArchive(tag.String(), id.String(), func(archive io.Writer) error { return tarball.Write(tag, image, archive) })
}

// importArchive streams what write produces into every node that lacks the image with that id.
func (c *instance) importArchive(image, id string, write func(io.Writer) error) error {
	nodes, err := c.ListInternalNodes(c.name)
	if err != nil {
		return explain(err)
	}
	var group errgroup.Group
	for _, node := range nodes {
		group.Go(func() error {
			if present, err := nodeutils.ImageID(node, image); err == nil && id != "" && present == id {
				return nil
			}
			reader, writer := io.Pipe()
			defer reader.Close()
			go func() { writer.CloseWithError(write(writer)) }()
			if err := nodeutils.LoadImageArchive(node, reader); err != nil {
				return fmt.Errorf("loading %s into %s: %w", image, node, explain(err))
			}
			return nil
		})
	}
	return group.Wait()
}
