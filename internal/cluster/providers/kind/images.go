package kind

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
)

// Load implements cluster.Images. It leaves an image that cannot be copied to the nodes, if they may be able to pull it.
func (c *Cluster) Load(ctx context.Context, image string) (bool, error) {
	loaded, err := c.load(ctx, image)
	if err == nil || ctx.Err() != nil {
		return loaded, err
	}
	if stored, _ := c.find(ctx, image); !c.isFromRegistry(ctx, stored) {
		return false, err
	}
	c.host.Note(fmt.Sprintf("the nodes pull %s from its registry, as the copy in %s cannot be loaded: %v", image, c.program, err))
	return false, nil
}

// find returns the engine's name for an image and its id, or nothing.
func (e *engine) find(ctx context.Context, image string) (stored, id string) {
	for _, stored := range e.storedNames(image) {
		if id := e.imageID(ctx, stored); id != "" {
			return stored, id
		}
	}
	return "", ""
}

// load copies an image from the engine into each node. One that is named by digest would lose that on the way.
func (c *Cluster) load(ctx context.Context, image string) (bool, error) {
	stored, id := c.find(ctx, image)
	if id == "" || strings.Contains(image, "@") {
		return false, context.Cause(ctx)
	}
	c.host.Progress("load     " + image)
	save := func(flags ...string) error {
		args := slices.Concat([]string{"save"}, flags, []string{"--", stored})
		return c.importArchive(stored, id, func(archive io.Writer) error { return c.run(ctx, archive, args...) })
	}
	err := save()
	// Docker's containerd store lists every platform of a pulled image in the archive, and holds only its own.
	if err != nil && c.program == docker && save("--platform=linux/"+runtime.GOARCH) == nil {
		err = nil
	}
	if err == nil && fullName(stored) != fullName(image) {
		err = c.onEachNode("tagging "+stored, func(node nodes.Node) error { return nodeutils.ReTagImage(node, stored, fullName(image)) })
	}
	return err == nil, err
}

// onEachNode acts on them all at once.
func (c *Cluster) onEachNode(doing string, act func(nodes.Node) error) error {
	all, err := c.ListInternalNodes(c.name)
	if err != nil {
		return explain(err)
	}
	return concurrently.Each(all, func(node nodes.Node) error {
		if err := act(node); err != nil {
			return fmt.Errorf("%s in %s: %w", doing, node, explain(err))
		}
		return nil
	})
}

// Publish names the image under a host that cannot exist, so that no node ever pulls it.
func (c *Cluster) Publish(_ context.Context, repository string, image v1.Image) (string, error) {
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
func (c *Cluster) importArchive(image, id string, write func(io.Writer) error) error {
	return c.onEachNode("loading "+image, func(node nodes.Node) error {
		if present, err := nodeutils.ImageID(node, image); err == nil && present == id {
			return nil
		}
		reader, writer := io.Pipe()
		defer reader.Close()
		go func() { writer.CloseWithError(write(writer)) }()
		return nodeutils.LoadImageArchive(node, reader)
	})
}
