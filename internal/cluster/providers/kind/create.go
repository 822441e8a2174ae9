package kind

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// namePrefix starts each name that handsoff chooses.
const namePrefix = "handsoff-"

func newName() string { return namePrefix + strings.ToLower(rand.Text()[:8]) }

func (c *Cluster) exists() (bool, error) {
	names, err := c.List()
	return slices.Contains(names, c.name), explain(err)
}

// create refuses a name that is taken, so that no cluster of the user's is ever adopted and deleted.
func (c *Cluster) create(ctx context.Context) error {
	config, err := ReadConfig(c.Config)
	if err != nil {
		return err
	}
	if taken, err := c.exists(); err != nil {
		return err
	} else if taken {
		return fmt.Errorf("a kind cluster named %s exists already", c.name)
	}
	setImages(config, c.Image, c.Version)
	for _, node := range config.Nodes {
		if err := c.pull(ctx, node.Image); err != nil {
			return err
		}
	}
	config.Name = c.name
	config.KubeadmConfigPatches = slices.Concat([]string{volumePatch}, config.KubeadmConfigPatches, []string{flagPatch})
	skipElections(config)

	c.made = true
	creating, stop := context.WithCancel(ctx)
	defer stop()
	go c.placePolicy(creating, controlPlanes(config))
	created := make(chan error, 1)
	go func() {
		created <- c.Create(c.name, kindcluster.CreateWithV1Alpha4Config(config),
			kindcluster.CreateWithKubeconfigPath(c.kubeconfig), kindcluster.CreateWithRetain(true))
	}()
	select {
	case err := <-created:
		if err != nil {
			return fmt.Errorf("creating the kind cluster: %w", explain(err))
		}
		return nil
	case <-ctx.Done():
		// kind takes no context, so its nodes are removed as they appear.
		for len(created) == 0 {
			_ = c.delete() // Down reports what is left.
			time.Sleep(abandonInterval)
		}
		return context.Cause(ctx)
	}
}

// pull is here because kind would try a missing node image five times, and then not say why it failed.
func (c *Cluster) pull(ctx context.Context, image string) error {
	if c.imageID(ctx, c.pullName(image)) != "" {
		return nil
	}
	c.host.Progress("pull     " + image)
	if _, err := c.output(ctx, "pull", "--", c.pullName(image)); err != nil {
		return fmt.Errorf("%s has no node image %s, and cannot pull it: %w%s", c.program, image, err, pullAdvice(image))
	}
	return nil
}

const abandonInterval = 200 * time.Millisecond

func (c *Cluster) delete() error { return explain(c.Delete(c.name, c.kubeconfig)) }

const outputLines = 12

// explain adds the end of a failed command's output, which kind keeps out of the message.
func explain(err error) error {
	failed := kindexec.RunErrorForError(err)
	if failed == nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(string(failed.Output)), "\n")
	// kubeadm ends on a stack trace.
	lines = slices.DeleteFunc(lines, stackFrame.MatchString)
	return fmt.Errorf("%w; its output ends:\n%s", err, strings.Join(lines[max(0, len(lines)-outputLines):], "\n"))
}

var stackFrame = regexp.MustCompile(`^\t\S+:\d+$|^(k8s\.io|github\.com|runtime\.|main\.)\S+$`)

// exportLogs returns when ctx ends, although kind goes on until its nodes are gone.
func (c *Cluster) exportLogs(ctx context.Context, dir string) error {
	exported := make(chan error, 1)
	go func() { exported <- explain(c.CollectLogs(c.name, dir)) }()
	select {
	case err := <-exported:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
