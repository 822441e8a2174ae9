// Package kops provides a cluster on AWS or GCE, which the kops program makes for one run.
package kops

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/existing"
)

// Cluster implements cluster.Provider.
type Cluster struct {
	// Config is the path of a spec.
	Config string
	// Version is such as "1.34" or "1.34.3", or empty for the spec's.
	Version  string
	Registry existing.Registry
	// Keep leaves the cluster up, and out of the reach of later runs. One that never had machines is still deleted.
	Keep bool

	host     cluster.Host
	spec     spec
	settings settings
	// claim is set while the state store may hold this run's cluster.
	claim *claim
	// launched says that the cloud may have machines of this cluster.
	launched bool
}

// Up returns a cluster that kops calls healthy. A mistake in the spec or the environment is a yamlfile error, and makes nothing.
func (c *Cluster) Up(ctx context.Context, host cluster.Host) (access cluster.Access, err error) {
	c.host = host
	if c.spec, err = loadSpec(c.Config); err != nil {
		return access, err
	}
	if c.settings, err = c.settle(ctx); err != nil {
		return access, err
	}
	if err := os.MkdirAll(c.path(""), 0o700); err != nil {
		return access, err
	}
	c.hideCloudCredentials()
	if err := c.clearLeaks(ctx); err != nil {
		return access, err
	}
	if err := c.create(ctx); err != nil {
		return access, err
	}
	admin, err := c.exportKubeconfig(ctx)
	if err != nil {
		return access, err
	}
	if err := c.validate(ctx); err != nil {
		return access, err
	}

	// kops validates with a credential of its own, so the exported one is still untried.
	var version string
	err = kube.Eventually(ctx, callTimeout, func(ctx context.Context) (err error) {
		version, err = kube.ServerVersion(ctx, admin)
		return err
	})
	if err != nil {
		return access, fmt.Errorf("kops calls the cluster healthy, but the kubeconfig that it exported does not work: %w", err)
	}
	description := fmt.Sprintf("kops cluster on %s, Kubernetes %s", strings.ToUpper(c.spec.Cloud), version)
	return cluster.Access{Admin: admin, Description: description, Version: version, Images: c.Registry}, nil
}

// Ready has nothing to wait for, as validation covers the nodes and the system's pods.
func (*Cluster) Ready(context.Context) error { return nil }

func (c *Cluster) create(ctx context.Context) error {
	if err := c.writeSSHKey(); err != nil {
		return err
	}
	c.claim = newClaim(c.settings.job, c.spec.DNSZone, time.Duration(c.spec.Timeouts.Lifetime), c.Keep)
	// Said now, since a run that is killed says nothing later.
	c.host.Progress(fmt.Sprintf("creating %s with Kubernetes %s; should it outlive the run: %s",
		c.claim.name, c.settings.version, c.deleteCommand(c.claim.name)))

	timeout := time.Duration(c.spec.Timeouts.Create)
	if err := c.run(ctx, call{step: "create", timeout: timeout, args: c.createArgs()}); err != nil {
		return err
	}
	c.host.Progress("launching its machines")
	c.launched = true
	if c.Keep {
		c.host.Note(c.keptMessage())
	}
	return c.run(ctx, call{
		step: "update", timeout: timeout,
		args: c.about(c.claim.name, "update", "cluster", "--yes", "--create-kube-config=false"),
	})
}

// createArgs leaves out --yes, so that this step only registers the cluster.
func (c *Cluster) createArgs() []string {
	ranges := strings.Join(c.settings.adminAccess, ",")
	args := c.about(c.claim.name, "create", "cluster",
		"--cloud="+c.spec.Cloud, "--zones="+strings.Join(c.spec.Zones, ","), "--kubernetes-version="+string(c.settings.version),
		"--admin-access="+ranges, "--ssh-access="+ranges, "--ssh-public-key="+c.path(publicKeyFile))
	if c.settings.project != "" {
		args = append(args, "--project="+string(c.settings.project))
	}
	if c.spec.DNSZone == "" {
		args = append(args, "--dns=none")
	} else {
		args = append(args, "--dns=public", "--dns-zone="+c.spec.DNSZone)
	}
	args = append(args, c.claim.flags()...)
	for _, flag := range c.spec.Flags {
		args = append(args, string(flag))
	}
	return args
}

func (c *Cluster) path(name string) string { return filepath.Join(c.host.Dir, "kops", name) }
