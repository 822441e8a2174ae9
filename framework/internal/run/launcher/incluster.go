package launcher

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/process"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
)

// inClusterConfig is what a kubelet gives a container, so that it finds the API server.
type inClusterConfig struct {
	env    []string
	mounts []process.Mount
}

func writeInClusterConfig(dir string, endpoint recorder.Endpoint, identity fixture.Identity) (inClusterConfig, error) {
	config := inClusterConfig{
		env: []string{
			fmt.Sprint("KUBERNETES_SERVICE_HOST=", endpoint.Address.Addr()),
			fmt.Sprint("KUBERNETES_SERVICE_PORT=", endpoint.Address.Port()),
		},
		mounts: []process.Mount{{Source: dir, Target: accountDir}},
	}
	return config, writeFiles(dir, map[string][]byte{
		corev1.ServiceAccountTokenKey:     []byte(identity.Token),
		corev1.ServiceAccountRootCAKey:    endpoint.CA,
		corev1.ServiceAccountNamespaceKey: []byte(identity.Namespace),
	})
}

// start leaves the command as it is, so that it can still be started without.
func (i inClusterConfig) start(cmd *exec.Cmd) (*process.Tree, error) {
	return process.StartTree(&exec.Cmd{
		Path: cmd.Path, Args: cmd.Args, Dir: cmd.Dir, Env: slices.Concat(cmd.Env, i.env), Stdout: cmd.Stdout, Stderr: cmd.Stderr,
	}, i.mounts...)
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
func (c *command) inClusterAdvice(logTail string) string {
	switch {
	case !missesInClusterConfig.MatchString(logTail):
		return ""
	case c.operator.KubeconfigOnly:
		return "; it seems to need the in-cluster config, which `inClusterConfig: true` gives it"
	case c.noMounts != nil:
		return fmt.Sprintf("; it seems to need the in-cluster config, and %v. Allow user namespaces "+
			"(Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined; Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0), "+
			"or have it read $(KUBECONFIG), or run it in a pod: give `manifests`, `kustomize` or `helm` and no `command`", c.noMounts)
	}
	return ""
}
