package launcher

import (
	"os"
	"os/user"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
)

// machineHasToken is true in a pod, such as a CI job's, whose token is for the cluster that runs the job.
func machineHasToken() bool {
	_, err := os.Stat(filepath.Join(accountDir, corev1.ServiceAccountTokenKey))
	return err == nil
}

// requireHiddenToken fails if the command would see the machine's token. Some clients prefer that file to any variable.
func (c *Command) requireHiddenToken() error {
	if !machineHasToken() {
		return nil
	}
	trial := process.Namespace{Mounts: []process.Mount{{Source: c.host.Dir, Target: accountDir}}}
	if err := trial.Try(); err != nil {
		return c.operator.Position.Errorf("%s could act on this machine's own cluster: the token in %s cannot be hidden from it, as %v. "+
			"Set `automountServiceAccountToken: false` on the pod that runs handsoff, or %s", c.operator.Name, accountDir, err, allowNamespaces)
	}
	return nil
}

// coverKubeconfigs shows the operator's kubeconfig in place of the user's, for a client that finds those without $HOME and $KUBECONFIG.
func coverKubeconfigs(kubeconfig string) (mounts []process.Mount) {
	for _, path := range filepath.SplitList(os.Getenv("KUBECONFIG")) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			mounts = append(mounts, process.Mount{Source: kubeconfig, Target: path})
		}
	}
	homes := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	for _, home := range homes {
		path := filepath.Join(home, ".kube")
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			mounts = append(mounts, process.Mount{Source: filepath.Dir(kubeconfig), Target: path})
		}
	}
	return mounts
}
