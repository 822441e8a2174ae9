// Package existing provides a cluster that the user has, by a kubeconfig that they name.
package existing

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// answerTimeout leaves an exec plugin the time to fetch a token.
const answerTimeout = 30 * time.Second

// Cluster implements cluster.Provider.
type Cluster struct {
	// Kubeconfig is a path, and Context empty for that file's current one.
	Kubeconfig, Context string
	Registry            Registry
}

// Up connects, and changes nothing.
func (c *Cluster) Up(ctx context.Context, host cluster.Host) (cluster.Access, error) {
	admin, name, err := Load(c.Kubeconfig, c.Context)
	if err != nil {
		return cluster.Access{}, err
	}
	host.Secrets.Add(admin.BearerToken)
	host.Secrets.Add(admin.Password)

	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	version, err := kube.ServerVersion(ctx, admin)
	if err != nil {
		return cluster.Access{}, fmt.Errorf("%s: the cluster of context %s does not answer: %w", c.Kubeconfig, name, err)
	}
	return cluster.Access{
		Admin: admin, Description: fmt.Sprintf("existing cluster %s, Kubernetes %s", name, version), Version: version, Images: c.Registry,
		Shared: true, Clean: shellescape.QuoteCommand([]string{"handsoff", "clean", "--kubeconfig", c.Kubeconfig, "--context", name}),
	}, nil
}

// Ready has nothing to wait for.
func (*Cluster) Ready(context.Context) error { return nil }

// Dump leaves the cluster's logs to its owner.
func (*Cluster) Dump(context.Context) error { return nil }

// Down leaves the cluster up.
func (*Cluster) Down() error { return nil }

// Load reads one kubeconfig, and returns the context that it chose. It falls back on no other file, variable or in-cluster account.
func Load(path, context string) (*rest.Config, string, error) {
	at := yamlfile.Position{File: path}
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: path}).Load()
	if err != nil {
		return nil, "", at.Errorf("not a usable kubeconfig: %v", err)
	}
	if context == "" {
		context = file.CurrentContext
	}
	switch known := slices.Sorted(maps.Keys(file.Contexts)); {
	case len(known) == 0:
		return nil, "", at.Errorf("this kubeconfig has no context")
	case context == "":
		return nil, "", at.Errorf("this kubeconfig has no current context; name one of %s", strings.Join(known, ", "))
	case !slices.Contains(known, context):
		return nil, "", at.Errorf("unknown context %q; %s", context, yamlfile.Suggest(context, known))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, "", at.Errorf("context %s: %v", context, err)
	}
	return config, context, nil
}
