package launcher

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// makeHome makes a folder like the user's home, but whose .kube leads only to the
// recorder. The rest is linked, since interpreters keep their packages there.
func makeHome(dir, operator string, endpoint recorder.Endpoint, identity fixture.Identity) (home, kubeconfig string, err error) {
	home = filepath.Join(dir, "home-"+operator)
	kubeconfig = filepath.Join(home, ".kube", "config")
	if err := os.MkdirAll(filepath.Dir(kubeconfig), 0o700); err != nil {
		return "", "", err
	}
	if realHome, err := os.UserHomeDir(); err == nil {
		entries, _ := os.ReadDir(realHome) // A CI user may have no home.
		for _, entry := range entries {
			err := os.Symlink(filepath.Join(realHome, entry.Name()), filepath.Join(home, entry.Name()))
			if err != nil && !errors.Is(err, os.ErrExist) {
				return "", "", err
			}
		}
	}
	return home, kubeconfig, kube.WriteKubeconfig(kubeconfig, endpoint.URL(), endpoint.CA, identity.Token, identity.Namespace)
}

// environment passes on the user's variables, but for those that lead to a cluster.
func environment(inherited []string, home, kubeconfig string) []string {
	kept := slices.DeleteFunc(inherited, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return leadsToCluster(name)
	})
	return append(kept, "HOME="+home, "KUBECONFIG="+kubeconfig)
}

// clusterPrefixes begin the variables that hold a cluster's address or credentials.
var clusterPrefixes = []string{
	// The kubelet's.
	"KUBERNETES_SERVICE_", "KUBERNETES_PORT",
	// fabric8's.
	"KUBERNETES_AUTH_", "KUBERNETES_CERTS_", "KUBERNETES_KEYSTORE_",
	// Helm's, Ansible's and Terraform's.
	"HELM_KUBE", "K8S_AUTH_", "KUBE_CONFIG_PATH", "KUBE_TOKEN", "KUBE_CLIENT_KEY_DATA", "KUBE_PASSWORD",
}

func leadsToCluster(variable string) bool {
	return slices.Contains(profile.ClusterVariables, variable) ||
		slices.ContainsFunc(clusterPrefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
