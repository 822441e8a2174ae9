// Package kind provides a cluster in containers, through kind's library.
package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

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

	*engine
	host  cluster.Host
	admin *rest.Config
	// kind is always given this kubeconfig, or it would edit the user's.
	name, kubeconfig string
	// made is the only licence to delete the cluster.
	made bool
}

// Up creates a cluster with a name of its own, or finds the one to reuse.
func (c *Cluster) Up(ctx context.Context, host cluster.Host) (access cluster.Access, err error) {
	c.host, c.kubeconfig = host, filepath.Join(host.Dir, "kind.kubeconfig")
	c.name = cmp.Or(c.Reuse, c.name, newName())
	if c.engine, err = findEngine(ctx, host.Logs.Open("kind")); err != nil {
		return access, err
	}
	if c.Reuse != "" {
		err = c.mustExist()
	} else {
		err = c.create(ctx)
	}
	if err != nil {
		return access, err
	}

	kubeconfig, err := c.KubeConfig(c.name, false)
	if err != nil {
		return access, fmt.Errorf("reading the kubeconfig of the kind cluster %s: %w", c.name, explain(err))
	}
	if c.admin, err = clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig)); err != nil {
		return access, err
	}
	version, err := kube.ServerVersion(ctx, c.admin)
	if err != nil {
		return access, fmt.Errorf("the kind cluster %s does not answer: %w", c.name, err)
	}
	access = cluster.Access{
		Admin: c.admin, Description: fmt.Sprintf("kind cluster %s, Kubernetes %s", c.name, version), Version: version,
		Images: c, Shared: c.Reuse != "", Clean: "handsoff clean --reuse " + shellescape.Quote(c.name),
	}
	access.AuditLogs, err = c.auditLogs(ctx)
	return access, err
}

func (c *Cluster) mustExist() error {
	names, err := c.List()
	if err != nil || slices.Contains(names, c.name) {
		return explain(err)
	}
	hint := "there is none at all"
	if len(names) > 0 {
		hint = yamlfile.Suggest(c.name, names)
	}
	return fmt.Errorf("no kind cluster is named %q; %s", c.name, hint)
}

// Ready waits until a pod on any node can reach one on any other.
func (c *Cluster) Ready(ctx context.Context) error { return awaitNodes(ctx, c.admin) }

// Dump takes what `kind export logs` would, from a cluster that the run made.
func (c *Cluster) Dump(ctx context.Context) error {
	if !c.made {
		return nil
	}
	if found, err := c.exists(); !found {
		return err
	}
	dir := filepath.Join(c.host.Dir, "kind-logs")
	err := c.exportLogs(ctx, dir)
	// The same logs stand under containers, by more telling names.
	copies, _ := filepath.Glob(filepath.Join(dir, "*", "pods"))
	for _, each := range copies {
		err = errors.Join(err, os.RemoveAll(each))
	}
	return errors.Join(err, c.host.Logs.Import("kind", dir))
}

// Down deletes a cluster that the run made, unless it is to be kept.
func (c *Cluster) Down() error {
	if !c.made {
		return nil
	}
	deletion := "handsoff clean --delete " + shellescape.Quote(c.name)
	if found, _ := c.exists(); found && c.Keep {
		return c.keep(deletion)
	}
	if err := c.delete(); err != nil {
		return fmt.Errorf("the kind cluster was not deleted; `%s` finishes that: %w", deletion, err)
	}
	return nil
}

// keep puts the kubeconfig in the cache, as the artifacts are published.
func (c *Cluster) keep(deletion string) error {
	path, err := keptKubeconfig(c.name)
	if err == nil {
		err = explain(c.ExportKubeConfig(c.name, path, false))
	}
	if err != nil {
		return fmt.Errorf("the kind cluster is kept, with no kubeconfig; `%s` deletes it: %w", deletion, err)
	}
	c.host.Note(fmt.Sprintf("the cluster is kept\nreach it:   kubectl --kubeconfig %s get pods -A\nrun again:  add --reuse %s\ndelete it:  %s",
		shellescape.Quote(path), shellescape.Quote(c.name), deletion))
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
	left := Cluster{engine: engine, name: name, kubeconfig: path}
	if err := left.mustExist(); err != nil {
		return err
	}
	return errors.Join(left.delete(), os.RemoveAll(path))
}
