package node_test

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

// exec runs a command by SPDY and by WebSocket, which must agree.
func (b bench) exec(pod string, command ...string) (output string, err error) {
	url := b.client.Typed.CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name(pod).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: command, Stdout: true, Stderr: true}, scheme.ParameterCodec).URL()
	bySPDY, err := remotecommand.NewSPDYExecutor(b.client.Config, "POST", url)
	b.Expect(err).To(Succeed())
	byWebSocket, err := remotecommand.NewWebSocketExecutor(b.client.Config, "GET", url.String())
	b.Expect(err).To(Succeed())

	var first, second, complaints bytes.Buffer
	err = bySPDY.StreamWithContext(b.t.Context(), remotecommand.StreamOptions{Stdout: &first, Stderr: &complaints})
	again := byWebSocket.StreamWithContext(b.t.Context(), remotecommand.StreamOptions{Stdout: &second, Stderr: &complaints})
	b.Expect(again == nil).To(Equal(err == nil))
	b.Expect(second.String() + complaints.String()).To(Equal(first.String()))
	return first.String(), err
}

func (b bench) log(pod string) ([]byte, error) {
	return b.client.Typed.CoreV1().Pods("default").GetLogs(pod, &corev1.PodLogOptions{}).DoRaw(b.t.Context())
}

func TestAPodDoesWhatItsAgentSays(t *testing.T) {
	b := connect(t, local.Options{SimulatedNode: true, Agents: []node.Agent{{
		Selector:    "app=db",
		Annotations: map[string]node.Value{"version": {File: "/etc/db/config.json", Field: "/version"}},
		Labels:      map[string]node.Value{"member": {Text: "$(POD_NAME)"}},
		Conditions:  []string{"example.com/joined"},
		Exec:        []node.Answer{{Contains: "db info", Output: "leader of $(POD_NAMESPACE)"}, {Contains: "crash", ExitCode: 3}},
		Log:         "started",
	}}})
	b.run("with no agent a command succeeds, and the log is empty", func(b bench) {
		b.await(b.pod("plain", ""), ready+"{.metadata.labels}", "True")
		b.Expect(b.exec("plain", "crash")).To(BeEmpty())
		b.Expect(b.log("plain")).To(BeEmpty())
	})

	config := kube.New("v1", "Secret", "default", "config")
	config.Object["stringData"] = map[string]any{"config.json": `{"version": 1}`}
	b.Expect(b.client.Create(t.Context(), config)).To(Succeed())
	pod := b.create("v1", "Pod", "db", `containers: [{name: main, image: db, volumeMounts: [{name: config, mountPath: /etc/db}]}],
		volumes: [{name: config, secret: {secretName: config}}], readinessGates: [{conditionType: example.com/joined}]`)
	b.patch(pod, `{"metadata": {"labels": {"app": "db"}}}`)
	b.await(pod, ready+" {.metadata.labels.member} {.metadata.annotations.version}", "True db 1")
	b.patch(config, `{"stringData": {"config.json": "{\"version\": 2}"}}`)
	b.await(pod, "{.metadata.annotations.version}", "2")

	b.Expect(b.exec("db", "db", "info")).To(Equal("leader of default"))
	b.Expect(b.exec("db", "crash")).Error().To(MatchError(ContainSubstring("exit code 3")))
	b.Expect(b.exec("db", "ls")).To(BeEmpty())
	b.Expect(b.log("db")).To(BeEquivalentTo("started"))
}

func TestALogShowsThatAnOperatorCallsItsPods(t *testing.T) {
	g := NewWithT(t)
	g.Expect(node.DialedIn([]byte("dial tcp 198.51.100.7:9999: connect: network is unreachable"))).To(ContainSubstring("cannot reach its pods"))
	g.Expect(node.DialedIn([]byte("lookup db-0.db.shop.svc.cluster.local: no such host"))).NotTo(BeEmpty())
	g.Expect(node.DialedIn([]byte("pod has address 198.51.100.7\nconnected to https://kubernetes.default.svc"))).To(BeEmpty())
}
