package node_test

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

func TestACommandSucceedsAndALogIsEmpty(t *testing.T) {
	b := connect(t, local.Options{SimulatedNode: true})
	b.await(b.pod("server", ""), ready, "True")

	url := b.client.Typed.CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name("server").SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: []string{"false"}, Stdout: true, Stderr: true}, scheme.ParameterCodec).URL()
	bySPDY, err := remotecommand.NewSPDYExecutor(b.client.Config, "POST", url)
	b.Expect(err).To(Succeed())
	byWebSocket, err := remotecommand.NewWebSocketExecutor(b.client.Config, "GET", url.String())
	b.Expect(err).To(Succeed())
	for _, executor := range []remotecommand.Executor{bySPDY, byWebSocket} {
		var output, complaints bytes.Buffer
		b.Expect(executor.StreamWithContext(t.Context(), remotecommand.StreamOptions{Stdout: &output, Stderr: &complaints})).To(Succeed())
		b.Expect(output.String() + complaints.String()).To(BeEmpty())
	}
	b.Expect(b.client.Typed.CoreV1().Pods("default").GetLogs("server", &corev1.PodLogOptions{}).DoRaw(t.Context())).To(BeEmpty())
}
