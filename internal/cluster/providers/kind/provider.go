package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/base/cache"
	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// Cluster implements cluster.Provider.
type Cluster struct {
	// Config is a path. It, Image and Version may be empty.
	Config, Image, Version string
	// Reuse names a cluster to run in, in place of a new one.
	Reuse string
	// Keep leaves a new cluster up.
	Keep bool

	host     cluster.Host
	instance *instance
	admin    *rest.Config
}

// Up creates a cluster with a name of its own, or finds the one to reuse.
func (c *Cluster) Up(ctx context.Context, host cluster.Host) (access cluster.Access, err error) {
	engine, err := findEngine(ctx, host.Logs.Open("kind"))
	if err != nil {
		return access, err
	}
	c.host, c.instance = host, &instance{
		engine: engine, name: cmp.Or(c.Reuse, newName()), kubeconfig: filepath.Join(host.Dir, "kind.kubeconfig"), progress: host.Progress,
	}
	if c.Reuse != "" {
		err = c.find()
	} else {
		err = c.create(ctx)
	}
	if err != nil {
		return access, err
	}

	if c.admin, err = c.instance.restConfig(); err != nil {
		return access, err
	}
	version, err := kube.ServerVersion(ctx, c.admin)
	if err != nil {
		return access, fmt.Errorf("the kind cluster %s does not answer: %w", c.instance.name, err)
	}
	access = cluster.Access{
		Admin: c.admin, Description: fmt.Sprintf("kind cluster %s, Kubernetes %s", c.instance.name, version), Version: version,
		Images: nodeImages{c.instance, host.Note}, Shared: c.Reuse != "", Clean: shellescape.QuoteCommand([]string{"handsoff", "clean", "--reuse", c.instance.name}),
	}
	access.AuditLogs, err = c.instance.auditLogs(ctx)
	return access, err
}

func (c *Cluster) find() error {
	found, err := c.instance.exists()
	if err != nil || found {
		return err
	}
	hint := "there is none at all"
	if names, _ := c.instance.List(); len(names) > 0 {
		hint = yamlfile.Suggest(c.Reuse, names)
	}
	return fmt.Errorf("no kind cluster is named %q; %s", c.Reuse, hint)
}

func (c *Cluster) create(ctx context.Context) error {
	config, err := ReadConfig(c.Config)
	if err != nil {
		return err
	}
	return c.instance.createAudited(ctx, config, setImages(config, c.Image, c.Version))
}

// Ready waits until a pod on any node can reach one on any other.
func (c *Cluster) Ready(ctx context.Context) error { return awaitNodes(ctx, c.admin) }

// Dump takes what `kind export logs` would, from a cluster that the run made.
func (c *Cluster) Dump(ctx context.Context) error {
	if c.instance == nil || !c.instance.made {
		return nil
	}
	if found, err := c.instance.exists(); !found {
		return err
	}
	dir := filepath.Join(c.host.Dir, "kind-logs")
	err := c.instance.exportLogs(ctx, dir)
	// The same logs stand under containers, by more telling names.
	copies, _ := filepath.Glob(filepath.Join(dir, "*", "pods"))
	for _, each := range copies {
		err = errors.Join(err, os.RemoveAll(each))
	}
	return errors.Join(err, c.host.Logs.Import("kind", dir))
}

// Down deletes a cluster that the run made, unless it is to be kept.
func (c *Cluster) Down() error {
	if c.instance == nil || !c.instance.made {
		return nil
	}
	deletion := shellescape.QuoteCommand([]string{"handsoff", "clean", "--delete", c.instance.name})
	if found, _ := c.instance.exists(); found && c.Keep {
		return c.keep(deletion)
	}
	if err := c.instance.delete(); err != nil {
		return fmt.Errorf("the kind cluster was not deleted; `%s` finishes that: %w", deletion, err)
	}
	return nil
}

// keep puts the kubeconfig in the cache, as the artifacts are published.
func (c *Cluster) keep(deletion string) error {
	path, err := keptKubeconfig(c.instance.name)
	if err == nil {
		err = explain(c.instance.ExportKubeConfig(c.instance.name, path, false))
	}
	if err != nil {
		return fmt.Errorf("the kind cluster is kept, with no kubeconfig; `%s` deletes it: %w", deletion, err)
	}
	c.host.Note(fmt.Sprintf("the cluster is kept\nreach it:   %s\nrun again:  add %s\ndelete it:  %s",
		shellescape.QuoteCommand([]string{"kubectl", "--kubeconfig", path, "get", "pods", "-A"}), shellescape.QuoteCommand([]string{"--reuse", c.instance.name}), deletion))
	return nil
}

func keptKubeconfig(name string) (string, error) {
	dir, err := cache.Dir("kind")
	return filepath.Join(dir, name+".kubeconfig"), err
}

// Delete deletes a cluster that a run made and left.
func Delete(ctx context.Context, name string) error {
	if !strings.HasPrefix(name, namePrefix) {
		return fmt.Errorf("handsoff did not make the kind cluster %q, so it does not delete it", name)
	}
	engine, err := findEngine(ctx, io.Discard)
	if err != nil {
		return err
	}
	path, err := keptKubeconfig(name)
	if err != nil {
		return err
	}
	left := Cluster{Reuse: name, instance: &instance{engine: engine, name: name, kubeconfig: path, made: true}}
	if err := left.find(); err != nil {
		return err
	}
	return errors.Join(left.instance.delete(), os.RemoveAll(path))
}
