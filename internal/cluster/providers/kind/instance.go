// Package kind provides a cluster in containers, through kind's library.
package kind

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// namePrefix starts each name that handsoff chooses.
const namePrefix = "handsoff-"

func newName() string { return namePrefix + strings.ToLower(rand.Text()[:8]) }

// instance is one cluster. kind is always given its own kubeconfig, or it would edit the user's.
type instance struct {
	*engine
	name, kubeconfig string
	// progress is told of what takes long.
	progress func(line string)
	// made is the only licence to delete it.
	made bool
}

func (c *instance) exists() (bool, error) {
	names, err := c.List()
	return slices.Contains(names, c.name), explain(err)
}

// create takes a config whose nodes have the given images. meanwhile runs beside kind, once the name is known to be free.
func (c *instance) create(ctx context.Context, config *v1alpha4.Cluster, images []string, meanwhile func()) error {
	if taken, err := c.exists(); err != nil {
		return err
	} else if taken {
		return fmt.Errorf("a kind cluster named %s exists already", c.name)
	}
	// kind would try a missing image five times, and then not say why it failed.
	for _, image := range images {
		if c.imageID(ctx, c.pullName(image)) != "" {
			continue
		}
		c.progress("pull     " + image)
		if err := c.run(ctx, io.Discard, "pull", "--", c.pullName(image)); err != nil {
			return fmt.Errorf("%s has no node image %s, and cannot pull it: %w%s", c.program, image, err, pullAdvice(image))
		}
	}

	c.made = true
	config.Name = c.name
	skipElections(config)
	created := make(chan error, 1)
	go meanwhile()
	go func() {
		created <- c.Create(c.name, kindcluster.CreateWithV1Alpha4Config(config), kindcluster.CreateWithKubeconfigPath(c.kubeconfig), kindcluster.CreateWithRetain(true))
	}()
	select {
	case err := <-created:
		if err != nil {
			return fmt.Errorf("creating the kind cluster: %w", explain(err))
		}
		return nil
	case <-ctx.Done():
		c.abandon(created)
		return context.Cause(ctx)
	}
}

const abandonInterval = 200 * time.Millisecond

// abandon ends a creation, which takes no context, by removing its nodes as they appear.
func (c *instance) abandon(created <-chan error) {
	for {
		_ = c.delete() // The caller's own deletion reports what is left.
		select {
		case <-created:
			return
		case <-time.After(abandonInterval):
		}
	}
}

func (c *instance) delete() error {
	if !c.made {
		return nil
	}
	return explain(c.Delete(c.name, c.kubeconfig))
}

func (c *instance) restConfig() (*rest.Config, error) {
	text, err := c.KubeConfig(c.name, false)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig of the kind cluster %s: %w", c.name, explain(err))
	}
	return clientcmd.RESTConfigFromKubeConfig([]byte(text))
}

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
func (c *instance) exportLogs(ctx context.Context, dir string) error {
	exported := make(chan error, 1)
	go func() { exported <- explain(c.CollectLogs(c.name, dir)) }()
	select {
	case err := <-exported:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
