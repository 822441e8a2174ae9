package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/support"
)

// E2EProvider implements e2e-framework's interface for cluster providers.
type E2EProvider struct {
	name, version string
	instance      *instance
	admin         *rest.Config
}

var (
	_            support.E2EClusterProviderWithImageLoader = &E2EProvider{}
	errNoCluster                                           = errors.New("the kind cluster has not been created")
	errArguments                                           = errors.New("this provider runs no kind command, so it takes none of its arguments; use a config file")
)

// SetDefaults gives the cluster a unique name, if it has none.
func (p *E2EProvider) SetDefaults() support.E2EClusterProvider {
	return p.WithName(cmp.Or(p.name, newName()))
}

// WithName names the cluster. Create fails if the name is taken.
func (p *E2EProvider) WithName(name string) support.E2EClusterProvider {
	p.name = cmp.Or(name, p.name)
	return p
}

// WithVersion sets the version of Kubernetes, since that of kind is the library's.
func (p *E2EProvider) WithVersion(version string) support.E2EClusterProvider {
	p.version = version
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
	if p.instance != nil {
		return "", fmt.Errorf("this provider has made %s already", p.instance.name)
	}
	config, err := ReadConfig(path)
	if err != nil {
		return "", err
	}
	engine, err := findEngine(ctx, io.Discard)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "handsoff-kind-")
	if err != nil {
		return "", err
	}
	p.SetDefaults()
	p.instance = &instance{engine: engine, name: p.name, kubeconfig: filepath.Join(dir, "kubeconfig"), progress: func(string) {}}
	if err = p.instance.createAudited(ctx, config, setImages(config, "", p.version)); err == nil {
		p.admin, err = p.instance.restConfig()
	}
	if err != nil {
		return "", errors.Join(err, p.Destroy(ctx))
	}
	return p.instance.kubeconfig, nil
}

// GetKubeconfig returns the path of the cluster's own kubeconfig.
func (p *E2EProvider) GetKubeconfig() string {
	path, _ := p.GenerateKubeconfig()
	return path
}

// GenerateKubeconfig is GetKubeconfig, with an error before Create.
func (p *E2EProvider) GenerateKubeconfig(...string) (string, error) {
	if p.instance == nil {
		return "", errNoCluster
	}
	return p.instance.kubeconfig, nil
}

// GetKubectlContext names the context in that kubeconfig.
func (p *E2EProvider) GetKubectlContext() string { return "kind-" + p.name }

// KubernetesRestConfig returns the administrator's credentials.
func (p *E2EProvider) KubernetesRestConfig() *rest.Config { return p.admin }

// WaitForControlPlane returns once the nodes can run pods.
func (p *E2EProvider) WaitForControlPlane(ctx context.Context, client klient.Client) error {
	return awaitNodes(ctx, client.RESTConfig())
}

// LoadImage copies an image from the engine into each node.
func (p *E2EProvider) LoadImage(ctx context.Context, image string, args ...string) error {
	if err := p.check(args); err != nil {
		return err
	}
	if loaded, err := p.instance.load(ctx, image); loaded || err != nil {
		return err
	}
	return fmt.Errorf("%s has no image with the tag %s", p.instance.program, image)
}

// LoadImageArchive loads what `docker save` wrote into each node.
func (p *E2EProvider) LoadImageArchive(_ context.Context, path string, args ...string) error {
	if err := p.check(args); err != nil {
		return err
	}
	return p.instance.importArchive(path, "", func(archive io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(archive, file)
		return err
	})
}

// ExportLogs does what `kind export logs` does.
func (p *E2EProvider) ExportLogs(ctx context.Context, dir string) error {
	if err := p.check(nil); err != nil {
		return err
	}
	return p.instance.exportLogs(ctx, dir)
}

// Destroy deletes the cluster, if this provider made it.
func (p *E2EProvider) Destroy(context.Context) error {
	if p.instance == nil {
		return nil
	}
	if err := errors.Join(p.instance.delete(), os.RemoveAll(filepath.Dir(p.instance.kubeconfig))); err != nil {
		return err
	}
	p.instance = nil
	return nil
}

func (p *E2EProvider) check(args []string) error {
	if len(args) > 0 {
		return errArguments
	}
	_, err := p.GenerateKubeconfig()
	return err
}
