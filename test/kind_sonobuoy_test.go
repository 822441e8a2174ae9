//go:build kind

package test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// These are Sonobuoy's defaults.
const (
	pluginAccount    = "sonobuoy-serviceaccount"
	pluginResultsDir = "/tmp/sonobuoy/results"
	pluginConfigDir  = "/tmp/sonobuoy/config"
	pluginGrace      = 60
)

// plugin does for the committed manifest what Sonobuoy would. Its results are in a folder of the node's, to outlive the pod.
type plugin struct {
	*run
	cluster       *standing
	pod           *corev1.Pod
	resultsOnNode string
}

func TestKindRunsTheSonobuoyPluginAndIsLeftAsItWas(t *testing.T) {
	c := sharedCluster(t)
	r := prepare(t, "")
	image, err := r.command("image", "--push", "--tag", c.registry+"/team/handsoff:plugin")
	r.Expect(err).To(Succeed(), image)
	image = strings.TrimSpace(image)
	r.Expect(execute("../examples/image.sh", "stamper")).Error().To(Succeed())
	r.Expect(execute("sh", "-c", `docker save stamper:dev | docker exec --interactive "$0" ctr --namespace=k8s.io images import -`, c.name+"-control-plane")).Error().To(Succeed())

	unchanged := c.expectToBeLeftAsItIs(t)
	t.Run("a pass", func(t *testing.T) {
		p := startPlugin(t, c, image, func(profile string) string { return profile })
		p.expectExit(0)
		p.retrieve()
		p.Expect(p.report.Verdict).To(Equal("pass"))
		p.Expect(p.artifact("junit_handsoff.xml")).To(And(ContainSubstring(`name="scope/created"`), Not(ContainSubstring("<failure"))))
		p.Expect(p.artifact("ledger.jsonl")).To(ContainSubstring(image), "the recorder's image")
		p.Expect(p.artifact("logs/stamper.log")).NotTo(BeEmpty())
	})
	t.Run("a bad profile", func(t *testing.T) {
		p := startPlugin(t, c, image, func(profile string) string { return strings.Replace(profile, "watches:", "wotches:", 1) })
		p.expectExit(2)
		p.retrieve()
		p.Expect(p.artifact("junit_handsoff.xml")).To(MatchRegexp(`<failure [^>]*profile.yaml:\d+: .*wotches`))
	})
	t.Run("a command", func(t *testing.T) {
		p := startPlugin(t, c, image, func(string) string { return "{operator: {command: [/handsoff]}, watches: [{sample: configmap.yaml}]}" })
		p.expectExit(2)
		p.retrieve()
		p.Expect(p.artifact("junit_handsoff.xml")).To(MatchRegexp(`<failure [^>]*under Sonobuoy an operator runs in pods`))
	})
	t.Run("TERM", func(t *testing.T) {
		p := startPlugin(t, c, image, func(profile string) string { return profile + "limits: {window: 10m}\n" })
		p.Eventually(p.log, "5m", "500ms").Should(MatchRegexp(`\] act `))
		p.Expect(c.CoreV1().Pods(p.pod.Namespace).Delete(t.Context(), p.pod.Name, *metav1.NewDeleteOptions(pluginGrace))).To(Succeed())
		p.retrieve()
		p.Expect(p.report.Reason).To(ContainSubstring("interrupted"))
		p.Expect(p.artifact("junit_handsoff.xml")).To(ContainSubstring("<failure"))
	})
	unchanged()
}

func startPlugin(t *testing.T, c *standing, image string, editProfile func(string) string) *plugin {
	name := "sonobuoy-" + strings.ToLower(rand.Text()[:8])
	p := &plugin{run: prepare(t, ""), cluster: c, resultsOnNode: "/var/tmp/" + name}
	var manifest struct {
		Container corev1.Container  `json:"spec"`
		Files     map[string]string `json:"config-map"`
	}
	text, err := os.ReadFile("../kubetest-config/sonobuoy/plugin.yaml")
	p.Expect(err).To(Succeed())
	p.Expect(yaml.Unmarshal(text, &manifest)).To(Succeed())
	manifest.Files["profile.yaml"] = editProfile(manifest.Files["profile.yaml"])
	p.Expect(p.onNode("mkdir", "--mode=777", p.resultsOnNode)).Error().To(Succeed())

	container := manifest.Container
	container.Image = image
	container.Env = append(container.Env, corev1.EnvVar{Name: "SONOBUOY_RESULTS_DIR", Value: pluginResultsDir}, corev1.EnvVar{Name: "SONOBUOY_CONFIG_DIR", Value: pluginConfigDir})
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "results", MountPath: pluginResultsDir}, corev1.VolumeMount{Name: "config", MountPath: pluginConfigDir})
	p.pod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "plugin"}, Spec: corev1.PodSpec{
		Containers: []corev1.Container{container}, ServiceAccountName: pluginAccount, RestartPolicy: corev1.RestartPolicyNever,
		Volumes: []corev1.Volume{
			{Name: "results", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: p.resultsOnNode}}},
			{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "config"}}}},
		},
	}}
	everything := []string{rbacv1.ResourceAll}
	p.create(
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: pluginAccount}},
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: []rbacv1.PolicyRule{{APIGroups: everything, Resources: everything, Verbs: everything}}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: name, Name: pluginAccount}},
		},
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "config"}, Data: manifest.Files},
		p.pod,
	)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the plugin's log:\n%s", p.log())
		}
	})
	return p
}

// create removes the objects again when the test ends.
func (p *plugin) create(objects ...client.Object) {
	cluster, err := client.New(p.cluster.config, client.Options{})
	p.Expect(err).To(Succeed())
	for _, object := range objects {
		p.Expect(cluster.Create(p.t.Context(), object)).To(Succeed())
		p.t.Cleanup(func() { p.Expect(client.IgnoreNotFound(cluster.Delete(context.Background(), object))).To(Succeed()) })
	}
}

func (p *plugin) onNode(command ...string) (string, error) {
	return execute("docker", append([]string{"exec", p.cluster.name + "-control-plane"}, command...)...)
}

func (p *plugin) log() string {
	text, _ := p.cluster.CoreV1().Pods(p.pod.Namespace).GetLogs(p.pod.Name, &corev1.PodLogOptions{}).DoRaw(context.Background()) // Callers assert on the text.
	return string(text)
}

func (p *plugin) expectExit(code int) {
	var ended *corev1.ContainerStateTerminated
	p.Eventually(func(g Gomega) {
		pod, err := p.cluster.CoreV1().Pods(p.pod.Namespace).Get(p.t.Context(), p.pod.Name, metav1.GetOptions{})
		g.Expect(err).To(Succeed())
		g.Expect(pod.Status.ContainerStatuses).To(ConsistOf(HaveField("State.Terminated", Not(BeNil()))))
		ended = pod.Status.ContainerStatuses[0].State.Terminated
	}, "10m", "500ms").Should(Succeed())
	p.Expect(ended.ExitCode).To(BeEquivalentTo(code))
}

// retrieve is the worker's and the aggregator's part: it waits for the done file, and unpacks what that names.
func (p *plugin) retrieve() {
	var result string
	p.Eventually(func() (err error) {
		result, err = p.onNode("cat", p.resultsOnNode+"/done")
		return err
	}, pluginGrace*time.Second, "500ms").Should(Succeed())
	p.Expect(result).To(And(HavePrefix(pluginResultsDir+"/"), HaveSuffix(".tar.gz")))

	archive, artifacts := filepath.Join(p.Dir, "results.tar.gz"), filepath.Join(p.Dir, "_artifacts")
	p.Expect(os.Mkdir(artifacts, 0o755)).To(Succeed())
	p.Expect(execute("docker", "cp", p.cluster.name+"-control-plane:"+path.Join(p.resultsOnNode, path.Base(result)), archive)).Error().To(Succeed())
	p.Expect(execute("tar", "-xzf", archive, "-C", artifacts)).Error().To(Succeed())
	p.Expect(json.Unmarshal([]byte(p.artifact("report.json")), &p.report)).To(Succeed())
	p.expectNoArtifactToHold("tokenFile")
}
