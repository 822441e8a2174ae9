package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/support"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/handsoff-e2e/handsoff/internal/cluster"
)

// E2EProvider implements e2e-framework's interface for cluster providers.
type E2EProvider struct {
	cluster Cluster
}

var (
	_            support.E2EClusterProviderWithImageLoader = &E2EProvider{}
	errArguments                                           = errors.New("this provider runs no kind command, so it takes none of its arguments; use a config file")
)

// SetDefaults gives the cluster a unique name, if it has none.
func (p *E2EProvider) SetDefaults() support.E2EClusterProvider {
	return p.WithName(cmp.Or(p.cluster.name, newName()))
}

// WithName names the cluster. Create fails if the name is taken.
func (p *E2EProvider) WithName(name string) support.E2EClusterProvider {
	p.cluster.name = cmp.Or(name, p.cluster.name)
	return p
}

// WithVersion sets the version of Kubernetes, since that of kind is the library's.
func (p *E2EProvider) WithVersion(version string) support.E2EClusterProvider {
	p.cluster.Version = version
	return p
}

// WithPath has no effect, as no kind program is run.
func (p *E2EProvider) WithPath(string) support.E2EClusterProvider { return p }

// WithOpts applies each option.
func (p *E2EProvider) WithOpts(options ...support.ClusterOpts) support.E2EClusterProvider {
	for _, option := range options {
		option(p)
	}
	return p
}

// Create makes a cluster of one node, and returns the path of its kubeconfig.
func (p *E2EProvider) Create(ctx context.Context, args ...string) (string, error) {
	if len(args) > 0 {
		return "", errArguments
	}
	return p.CreateWithConfig(ctx, "")
}

// CreateWithConfig leaves nothing behind if it fails.
func (p *E2EProvider) CreateWithConfig(ctx context.Context, path string) (string, error) {
	if p.cluster.made {
		return "", fmt.Errorf("this provider has made %s already", p.cluster.name)
	}
	dir, err := os.MkdirTemp("", "handsoff-kind-")
	if err != nil {
		return "", err
	}
	p.cluster.Config = path
	if _, err := p.cluster.Up(ctx, cluster.QuietHost(dir)); err != nil {
		return "", errors.Join(err, p.Destroy(ctx))
	}
	return p.cluster.kubeconfig, nil
}

// GetKubeconfig returns the path of the cluster's own kubeconfig.
func (p *E2EProvider) GetKubeconfig() string { return p.cluster.kubeconfig }

// GenerateKubeconfig is GetKubeconfig, with an error before Create.
func (p *E2EProvider) GenerateKubeconfig(...string) (string, error) {
	return p.cluster.kubeconfig, p.check(nil)
}

// GetKubectlContext names the context in that kubeconfig.
func (p *E2EProvider) GetKubectlContext() string { return "kind-" + p.cluster.name }

// KubernetesRestConfig returns the administrator's credentials.
func (p *E2EProvider) KubernetesRestConfig() *rest.Config { return p.cluster.admin }

// WaitForControlPlane returns once the nodes can run pods.
func (p *E2EProvider) WaitForControlPlane(ctx context.Context, client klient.Client) error {
	return awaitNodes(ctx, client.RESTConfig())
}

// LoadImage copies an image from the engine into each node.
func (p *E2EProvider) LoadImage(ctx context.Context, image string, args ...string) error {
	if err := p.check(args); err != nil {
		return err
	}
	if loaded, err := p.cluster.load(ctx, image); loaded || err != nil {
		return err
	}
	return fmt.Errorf("%s has no image with the tag %s", p.cluster.program, image)
}

// LoadImageArchive loads what `docker save` wrote into each node.
func (p *E2EProvider) LoadImageArchive(_ context.Context, path string, args ...string) error {
	if err := p.check(args); err != nil {
		return err
	}
	return p.cluster.onEachNode("loading "+path, func(node nodes.Node) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return nodeutils.LoadImageArchive(node, file)
	})
}

// ExportLogs does what `kind export logs` does.
func (p *E2EProvider) ExportLogs(ctx context.Context, dir string) error {
	if err := p.check(nil); err != nil {
		return err
	}
	return p.cluster.exportLogs(ctx, dir)
}

// Destroy deletes the cluster, if this provider made it.
func (p *E2EProvider) Destroy(context.Context) error {
	if err := errors.Join(p.cluster.Down(), os.RemoveAll(p.cluster.host.Dir)); err != nil {
		return err
	}
	p.cluster.made, p.cluster.kubeconfig = false, ""
	return nil
}

func (p *E2EProvider) check(args []string) error {
	if len(args) > 0 {
		return errArguments
	}
	if !p.cluster.made {
		return errors.New("the kind cluster has not been created")
	}
	return nil
}
