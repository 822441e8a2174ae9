package test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// startUntil returns once the ledger holds the text.
func (r *run) startUntil(text string) {
	r.Expect(r.Start()).To(Succeed())
	r.Eventually(func() bool { return strings.Contains(r.artifactIfAny("ledger.jsonl"), text) }, "3m", "20ms").Should(BeTrue())
}

func TestAWrongCallIsRefusedBeforeAnyCluster(t *testing.T) {
	t.Parallel()
	good := scenario{}.profile()
	for message, call := range map[string][]string{
		`profile.yaml:6: unknown key "setpu"; did you mean "setup"?`: {scenario{more: "setpu: []"}.profile()},
		`did you mean "size/growth"?`:                                {good, "--only", "size/grwth"},
		`command line: --provider: unknown provider "locl"`:          {good, "--provider", "locl"},
		"absent.yaml: no such file":                                  {good, "-f", "absent.yaml"},
		"cannot use profile.yaml for the artifacts":                  {good, "--artifacts", "profile.yaml"},
		"unknown flag: --fast":                                       {good, "--fast"},
	} {
		r := prepare(t, call[0], call[1:]...).finish(2)
		r.Expect(r.output.String()).To(And(ContainSubstring(message), Not(ContainSubstring("starting the local cluster"))))
		if !strings.Contains(message, "artifacts") && !strings.Contains(message, "unknown flag") {
			r.Expect(r.failures()).To(And(HaveLen(1), HaveKeyWithValue("handsoff/run", ContainSubstring(message))))
		}
	}
}

func TestASampleThatTheAPIServerRefusesIsABadProfile(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{watches: "{sample: bad.yaml}"}.profile())
	r.write("bad.yaml", "# no containers\napiVersion: v1\nkind: Pod\nmetadata: {name: bad}\n")
	r.finish(2)
	r.Expect(r.output.String()).To(MatchRegexp(`bad.yaml:2: the API server refuses the sample: .*spec.containers: Required`))
}

func TestAnOperatorsOutputStaysText(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "exits"}.profile()).finish(3)
	r.Expect(r.failures()).To(HaveKeyWithValue("handsoff/operator-deployed", HaveSuffix("no licence file at <config>]]>")))
	r.Expect(r.outcomes()).To(And(HaveKeyWithValue("handsoff/cluster-up", "pass"), HaveKeyWithValue("handsoff/cluster-down", "pass")))
	r.Expect(r.output.String()).To(ContainSubstring("no licence file at <config>"))
}

func TestAFailureReadsAsATimeline(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{with: "flickers"}.profile(), "--only", "scope/created", "--procs", "1").finish(1)

	const timeline = `ConfigMap \S+ is outside the filter, and faulty wrote to it
  why excluded  label demo/managed is .*
  \+\d\.\d{3}s  PATCH 57 B -> 200  adds annotation demo/hash
  \+\d\.\d{3}s  PATCH 47 B -> 200  removes annotation demo/hash
  and 11 more   ConfigMap .*
  evidence      ledger.jsonl:\d+, logs/faulty.log
  rerun         handsoff run -f profile.yaml --only scope/created
`
	r.Expect(r.output.String()).To(MatchRegexp(`FAIL scope/created and 1 more check: ConfigMap \S+ is outside the filter(.|\n)*to waive it`))
	r.Expect(r.failures()).To(HaveKeyWithValue("scope/created", MatchRegexp(timeline)))
	r.Expect(r.report.with("skip")).To(ContainElement("size/growth"))
	r.Expect(r.report.Version).To(Equal(1))
}

func TestTheOperatorIsKeptFromTheUsersClustersAndLeavesNoChild(t *testing.T) {
	t.Parallel()
	r := prepare(t, "operator: {command: [./probe.sh]}\nwatches: [{sample: configmap.yaml}]")
	r.write("probe.sh", `#!/bin/sh
setsid sleep 1000 >/dev/null 2>&1 &
echo "in-cluster=$KUBERNETES_SERVICE_HOST notes=$(cat ~/notes)"
cat "$KUBECONFIG" ~/.kube/* | grep -e server: -e token: -e mine | sort -u
exit 1
`)
	home := t.TempDir()
	r.Expect(os.Mkdir(filepath.Join(home, ".kube"), 0o755)).To(Succeed())
	for _, name := range []string{".kube/config", ".kube/staging", "notes"} {
		r.Expect(os.WriteFile(filepath.Join(home, name), []byte("mine"), 0o600)).To(Succeed())
	}
	r.Env = append(r.Env, "HOME="+home, "KUBECONFIG="+home+"/.kube/config", "KUBERNETES_SERVICE_HOST=127.0.0.9", "HANDSOFF_CACHE="+cacheDir(t))
	r.finish(3)

	r.Expect(r.artifact("logs/operator.log")).To(MatchRegexp(`^in-cluster=127\.0\.0\.1 notes=mine\n +server: https://127.0.0.1:\d+\n +token: \*+\n$`))
	r.Expect(os.ReadFile(filepath.Join(home, ".kube/config"))).To(BeEquivalentTo("mine"))
}

func cacheDir(t *testing.T) string {
	if dir := os.Getenv("HANDSOFF_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	NewWithT(t).Expect(err).To(Succeed())
	return filepath.Join(dir, "handsoff")
}

func TestSecretsAreCopiedWithoutAFindingAndReachNoArtifact(t *testing.T) {
	t.Parallel()
	r := prepare(t, secrets("copies-secrets").profile()).finish(0)
	r.Expect(r.report.with("pass")).To(ContainElements("secret/writes", "secret/logs"))
	r.expectNoArtifactToHold(password...)
}

// password is part of the samples' own: plain, in base64 at each offset, and as a list of bytes.
var password = []string{"correct-horse", "Y29ycmVjdC1ob3JzZS", "NvcnJlY3QtaG9yc2", "jb3JyZWN0LWhvcnNl", "99 111 114 114 101 99 116"}

// expectNoArtifactToHold also looks for any token or private key, plain or in base64.
func (r *run) expectNoArtifactToHold(secrets ...string) {
	secrets = append(secrets, "eyJhbGci", "PRIVATE KEY", "UFJJVkFURSBLRVk", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW")
	r.Expect(fs.WalkDir(os.DirFS(r.artifactPath("")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := r.artifact(name)
		for _, secret := range secrets {
			r.Expect(strings.Contains(content, secret)).To(BeFalse(), "%s holds %s", name, secret)
		}
		return nil
	})).To(Succeed())
}

func TestWithoutAControllerManagerItRunsAndSaysWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	first := prepare(t, scenario{flags: labelFlag + " --resource=pods.v1.", watches: "{sample: pod.yaml, " + labelFilter + "}"}.profile())
	second := prepare(t, scenario{}.profile())

	// A run that gets as far as its API server shows where the real one is on this machine.
	second.startUntil(`"name":"seed"`)
	assets := t.TempDir()
	for _, commandLine := range second.processes() {
		if program, _, _ := strings.Cut(commandLine, " --"); filepath.Base(program) == "kube-apiserver" {
			first.Expect(os.Symlink(program, filepath.Join(assets, "kube-apiserver"))).To(Succeed())
		}
	}
	second.Expect(second.Process.Signal(syscall.SIGINT)).To(Succeed())
	second.finish(4)

	first.Env = append(first.Env, "KUBEBUILDER_ASSETS="+assets)
	first.finish(0)
	first.Expect(first.report.Notes).To(ContainElement(ContainSubstring("no kube-controller-manager, so nothing is garbage collected")))
}

func TestAMissingContainerEngineIsNamed(t *testing.T) {
	t.Parallel()
	r := prepare(t, scenario{}.profile(), "--provider", "kind")
	r.Env = append(r.Env, "PATH="+bin)
	r.Expect(r.finish(4).report.Reason).To(Equal("kind needs a container engine, and there is no docker or nerdctl or podman on PATH"))
}
