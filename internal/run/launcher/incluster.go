package launcher

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

const (
	hostsFile = "/etc/hosts"

	allowNamespaces = "allow user namespaces (Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined; " +
		"Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0)"
)

// serviceAddress stands for the ClusterIP of the Service "kubernetes". Nothing listens there.
var serviceAddress = netip.MustParseAddrPort("127.96.0.1:443")

// inClusterConfig is what a kubelet and the cluster's DNS give a container, so that it finds the API server.
type inClusterConfig struct {
	env []string
	process.Namespace
}

// writeInClusterConfig returns, for a command that is to have none, only what hides the machine's own.
func (c *Command) writeInClusterConfig(endpoint recorder.Endpoint) (config inClusterConfig, err error) {
	dir := filepath.Join(c.host.Dir, "account-"+c.operator.Name)
	account := process.Mount{Source: dir, Target: accountDir}
	if c.operator.KubeconfigOnly {
		if machineHasToken() {
			config.Mounts = append(config.Mounts, account)
		}
		return config, writeFiles(dir, nil)
	}

	config.env = []string{
		fmt.Sprint("KUBERNETES_SERVICE_HOST=", endpoint.Address.Addr()),
		fmt.Sprint("KUBERNETES_SERVICE_PORT=", endpoint.Address.Port()),
	}
	config.Mounts = append(config.Mounts, account)
	if c.webhook != nil {
		config.Mounts = append(config.Mounts, c.webhook.mounts()...)
	}
	// A client such as kopf's sends the token to kubernetes.default.svc, whatever the variables say.
	if known, err := os.ReadFile(hostsFile); err == nil {
		hosts := filepath.Join(c.host.Dir, "hosts-"+c.operator.Name)
		content := fmt.Appendf(nil, "%s %s\n%s", serviceAddress.Addr(), strings.Join(podrecorder.Names, " "), known)
		if err := os.WriteFile(hosts, content, 0o644); err != nil {
			return config, err
		}
		config.Mounts = append(config.Mounts, process.Mount{Source: hosts, Target: hostsFile})
		config.Redirect = process.Redirect{From: serviceAddress, To: endpoint.Address}
	}
	return config, writeFiles(dir, map[string][]byte{
		corev1.ServiceAccountTokenKey:     []byte(c.identity.Token),
		corev1.ServiceAccountRootCAKey:    endpoint.CA,
		corev1.ServiceAccountNamespaceKey: []byte(c.identity.Namespace),
	})
}

// start leaves the command as it is, so that it can still be started without.
func (i inClusterConfig) start(cmd *exec.Cmd) (*process.Tree, error) {
	return i.Start(&exec.Cmd{
		Path: cmd.Path, Args: cmd.Args, Dir: cmd.Dir, Env: slices.Concat(cmd.Env, i.env), Stdout: cmd.Stdout, Stderr: cmd.Stderr,
	})
}

// writeFiles makes files that this user alone can read.
func writeFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// missesInClusterConfig matches what the Go, Python, Java, JavaScript and Rust clients say when they do not find it.
var missesInClusterConfig = regexp.MustCompile(`(?i)in-?cluster ?(config|namespace|environment)|not running in-cluster|` +
	`KUBERNETES_SERVICE_HOST|Service host/port is not set|kubernetes\.io/serviceaccount`)

// inClusterAdvice is empty unless the command lacked the in-cluster config, and its last words are about that.
func (c *Command) inClusterAdvice(logTail string) string {
	switch {
	case !missesInClusterConfig.MatchString(logTail):
		return ""
	case c.operator.KubeconfigOnly:
		return "; it seems to need the in-cluster config, which `inClusterConfig: true` gives it"
	case c.noMounts != nil:
		return fmt.Sprintf("; it seems to need the in-cluster config, and %v. Have it read $(KUBECONFIG), or %s, "+
			"or run it in a pod: give `manifests`, `kustomize` or `helm` and no `command`", c.noMounts, allowNamespaces)
	}
	return ""
}
