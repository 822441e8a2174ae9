// Package kops provides a cluster on AWS or GCE, which the kops program makes for one run.
package kops

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/client-go/rest"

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

	host cluster.Host
	spec spec
	// adminRanges is the spec's adminAccess as kops takes it.
	adminRanges string
	// claim is set while the state store may hold this run's cluster.
	claim *claim
	// launched says that the cloud may have machines of this cluster.
	launched bool
	admin    *rest.Config
}

// Up returns a cluster that kops calls healthy. A mistake in the spec or the environment is a yamlfile error, and makes nothing.
func (c *Cluster) Up(ctx context.Context, host cluster.Host) (access cluster.Access, err error) {
	c.host = host
	for _, step := range []func(context.Context) error{c.prepare, c.clearLeaks, c.create, c.exportKubeconfig, c.validate} {
		if err := step(ctx); err != nil {
			return access, err
		}
	}

	// kops validates with a credential of its own, so the exported one is still untried.
	var version string
	err = kube.Eventually(ctx, callTimeout, func(ctx context.Context) (err error) {
		version, err = kube.ServerVersion(ctx, c.admin)
		return err
	})
	if err != nil {
		return access, fmt.Errorf("kops calls the cluster healthy, but the kubeconfig that it exported does not work: %w", err)
	}
	description := fmt.Sprintf("kops cluster on %s, Kubernetes %s", strings.ToUpper(c.spec.Cloud), version)
	return cluster.Access{Admin: c.admin, Description: description, Version: version, Images: c.Registry}, nil
}

// Ready has nothing to wait for, as validation covers the nodes and the system's pods.
func (*Cluster) Ready(context.Context) error { return nil }

func (c *Cluster) prepare(ctx context.Context) (err error) {
	if c.spec, err = loadSpec(c.Config); err != nil {
		return err
	}
	if err := c.completeSpec(); err != nil {
		return err
	}
	if _, err := exec.LookPath("kops"); err != nil {
		return fmt.Errorf("the kops provider needs the kops program on PATH: %w", err)
	}
	if c.adminRanges, err = c.resolveOrigins(ctx); err != nil {
		return err
	}
	for _, variable := range cloudCredentials {
		c.host.Secrets.Add(os.Getenv(variable))
	}
	return c.writeSSHKey()
}

func (c *Cluster) create(ctx context.Context) error {
	c.claim = newClaim(c.spec, c.Keep)
	// Said now, since a run that is killed says nothing later.
	c.host.Progress(fmt.Sprintf("creating %s with Kubernetes %s; should it outlive the run: %s",
		c.claim.name, c.spec.Version, c.deleteCommand(c.claim.name)))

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
	args := c.about(c.claim.name, "create", "cluster",
		"--cloud="+c.spec.Cloud, "--zones="+strings.Join(c.spec.Zones, ","), "--kubernetes-version="+string(c.spec.Version),
		"--admin-access="+c.adminRanges, "--ssh-access="+c.adminRanges, "--ssh-public-key="+c.path(publicKeyFile))
	if c.spec.Project != "" {
		args = append(args, "--project="+string(c.spec.Project))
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
