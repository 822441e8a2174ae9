package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// These are steps for onAMachineWhere.
const (
	// inAPod plants what a kubelet gives a CI job. Its cluster is on loopback.
	inAPod = `mkdir -p ` + accountDir + `
echo of-the-machine > ` + accountDir + `/token
echo 127.0.0.9 kubernetes.default.svc | cat /etc/hosts - > hosts
mount --bind hosts /etc/hosts
export KUBERNETES_SERVICE_HOST=127.0.0.9 KUBERNETES_SERVICE_PORT=443 KUBERNETES_PORT=tcp://127.0.0.9:443
`
	// withKubeconfigs gives the user one in $HOME, one in the home that /etc/passwd names, and one in $KUBECONFIG.
	withKubeconfigs = `mkdir -p home/.kube passwd-home/.kube
echo of-the-machine | tee home/.kube/config passwd-home/.kube/config staging > /dev/null
for id in 0 1000; do echo "user$id:x:$id:$id::$PWD/passwd-home:/bin/sh"; done > passwd
mount --bind passwd /etc/passwd
export HOME=$PWD/home KUBECONFIG=/dev/null:$PWD/staging:$PWD/absent
`
	withTokensInVariables = "export KUBERNETES_AUTH_TOKEN=of-the-machine K8S_AUTH_API_KEY=of-the-machine KUBE_TOKEN=of-the-machine\n"
	// withoutMountNamespaces sets a limit of the test's own user namespace.
	withoutMountNamespaces = "echo 0 > /proc/sys/user/max_mnt_namespaces\n"
	asAnOrdinaryUser       = `set -- unshare --map-user=1000 --map-group=1000 "$@"` + "\n"
)

// onAMachineWhere has handsoff run after some shell steps, in a private mount namespace whose /var/run is empty.
func (r *run) onAMachineWhere(steps ...string) *run {
	skipWithoutMountNamespaces(r.t)
	unshare, err := exec.LookPath("unshare")
	r.Expect(err).To(Succeed())
	script := "mount -t tmpfs tmpfs /var/run\n" + strings.Join(steps, "") + `exec "$@"`
	r.Path, r.Args = unshare, append([]string{"unshare", "--map-root-user", "--mount", "sh", "-ec", script, "sh"}, r.Args...)
	r.Env = append(r.Env, "HANDSOFF_CACHE="+cacheDir(r.t))
	return r
}

// lookAround is a launch script that writes all that a client might log in with to seen-by-$WHO.
const lookAround = `#!/bin/sh
{ env; cat ` + accountDir + `/token ~/.kube/config home/.kube/config passwd-home/.kube/config staging; } >> "seen-by-$WHO" 2>&1
exec faulty --with=logs-in-like-kopf "$@" ` + labelFlag + "\n"

func (r *run) expectNothingOfTheMachineWasSeenBy(who ...string) {
	r.t.Helper()
	for _, each := range who {
		seen, err := os.ReadFile(filepath.Join(r.Dir, "seen-by-"+each))
		r.Expect(err).To(Succeed())
		r.Expect(string(seen)).To(ContainSubstring("server: https://127.0.0.1:"), each)
		r.Expect(strings.Split(string(seen), "\n")).NotTo(ContainElement(MatchRegexp(`of-the-machine|127\.0\.0\.9`)), each)
	}
}

func TestNoOperatorGetsTheMachinesCredentials(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setting, user string }{
		"by default":                    {},
		"without the in-cluster config": {setting: "inClusterConfig: false"},
		"without the in-cluster config, as ordinary user": {setting: "inClusterConfig: false", user: asAnOrdinaryUser},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, `
operator: {command: [./look.sh], env: {WHO: operator}, upgradeFrom: {env: {WHO: earlier}}, `+c.setting+`}
neighbours: [{name: next, command: [./look.sh, --prefix=next], env: {WHO: neighbour}, `+c.setting+`}]
watches: [{sample: configmap.yaml, `+labelFilter+`}]
limits: {window: 1s}`, "--only", "scope/created,upgrade/decoys")
			r.write("look.sh", lookAround)
			r.onAMachineWhere(inAPod, withKubeconfigs, withTokensInVariables, c.user).finish(0)
			r.expectNothingOfTheMachineWasSeenBy("operator", "earlier", "neighbour")
			r.Expect(os.ReadFile(filepath.Join(r.Dir, "staging"))).To(BeEquivalentTo("of-the-machine\n"))
		})
	}
}

func TestAPodsTokenThatCannotBeHiddenRefusesTheRun(t *testing.T) {
	t.Parallel()
	const profile = "operator: {command: [./look.sh], env: {WHO: operator}, inClusterConfig: false}\nwatches: [{sample: configmap.yaml}]"
	for name, args := range map[string][]string{
		"run":  {"run", "-f", "profile.yaml"},
		"init": {"init", "-f", "new.yaml", "--", "WHO=operator", "./look.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, profile)
			r.Args = append(r.Args[:1], args...)
			r.write("look.sh", lookAround)
			r.onAMachineWhere(inAPod, withoutMountNamespaces).finish(2)
			r.Expect(r.output.String()).To(ContainSubstring("`automountServiceAccountToken: false`"))
			r.Expect(filepath.Join(r.Dir, "seen-by-operator")).NotTo(BeAnExistingFile())
		})
	}
}

func TestAClientThatPrefersTheTokenFileReachesTheRecorder(t *testing.T) {
	t.Parallel()
	for name, machine := range map[string]string{
		"as root":                  "",
		"as an ordinary user":      asAnOrdinaryUser,
		"with no mount namespaces": withKubeconfigs + withoutMountNamespaces,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, scenario{with: "logs-in-like-kopf"}.profile(), "--only", "scope/created")
			r.onAMachineWhere(machine).finish(0)
			r.Expect(r.report.with("pass")).To(ContainElement("scope/created"))
		})
	}
}
