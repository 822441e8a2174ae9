package kops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// deleteAttempts allows for kops giving up on a resource that the cloud is slow to release.
const deleteAttempts = 3

// Down deletes the cluster unless it is kept. Its error holds the command that finishes the deletion.
func (c *Cluster) Down() error {
	if c.claim == nil {
		return nil
	}
	if c.Keep && c.launched {
		c.host.Progress(c.keptMessage())
		return nil
	}
	c.host.Progress("deleting " + c.claim.name)
	err := c.delete(context.Background(), c.claim.name)
	c.claim.lock.release(err == nil)
	if c.claim.lock = nil; err == nil {
		c.claim = nil
	}
	return err
}

func (c *Cluster) delete(ctx context.Context, name string) (err error) {
	timeout := time.Duration(c.spec.Timeouts.Delete)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("kops delete did not end within %s (see logs/kops/delete.log)", timeout))
	defer cancel()
	for attempt := 1; ; attempt++ {
		err = c.run(ctx, call{step: "delete", timeout: timeout, args: c.deleteArgs(name)})
		if err == nil || isMissing(err, name) {
			return nil
		}
		if attempt == deleteAttempts || !kube.Sleep(ctx, time.Duration(c.spec.Validation.Interval)) {
			return fmt.Errorf("cluster %s was not deleted, and may still cost money: %w\nfinish with: %s", name, err, c.deleteCommand(name))
		}
		c.host.Progress(fmt.Sprintf("trying again, as %v", err))
	}
}

// isMissing takes only these words, since a cloud says "not found" of much that does not mean the cluster is gone.
func isMissing(err error, name string) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && strings.HasSuffix(refused.cause, fmt.Sprintf("Cluster.kops.k8s.io %q not found", name))
}

func (c *Cluster) deleteArgs(name string) []string {
	return c.about(name, "delete", "cluster", "--yes")
}

func (c *Cluster) deleteCommand(name string) string { return commandLine(c.deleteArgs(name)) }

func (c *Cluster) keptMessage() string {
	name := c.claim.name
	export := c.about(name, "export", "kubeconfig", "--admin", "--kubeconfig", name+".kubeconfig")
	return fmt.Sprintf("cluster %s is kept, and costs money until you delete it\n  reach it:  %s\n  delete it: %s",
		name, commandLine(export), c.deleteCommand(name))
}
