//go:build kind

package test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/framework"
)

func TestKindJudgesAnOperatorInAPod(t *testing.T) {
	c := sharedCluster(t)
	for name, expected := range map[string]struct {
		scenario
		code int
		says string
	}{
		"a webhook that stamps decoys, is late, and may be ignored": {
			scenario{with: "shipped-webhook", release: "stamps", values: "webhook: Ignore, readyAfter: 8"},
			1, `FAIL scope/created: ConfigMap \S+ is outside the filter, and faulty's mutating webhook changed it`,
		},
		"a webhook that marks matches, and denies some decoys": {
			scenario{with: "careful-webhook", release: "careful", values: "webhook: Fail, readyAfter: 3"},
			0, `dropped the decoy whose .* as admission refuses it: .*must be true or false`,
		},
		"a webhook that never answers": {
			scenario{release: "silent", values: "webhook: Ignore", limits: "window: 1s, timeout: 8s"},
			3, `a mutating webhook does not answer.*stamp.demo.example`,
		},
		"a crash that takes its webhook along": {
			scenario{with: "exits", release: "crashes", values: "webhook: Fail"},
			3, `(?s)faulty did not keep running \(exit status 1 of container manager in pod crashes/faulty-\S+\); its log ends:.*no licence file`,
		},
		"a crash after its last write": {
			scenario{with: "crashes-when-idle", release: "idles", limits: "window: 1m"}, 3, `(?s)faulty did not keep running.*out of work`,
		},
		"a way around the recorder": {
			scenario{with: "goes-around", release: "around"}, 3, "reached around the recorder: .* as system:serviceaccount:around:default",
		},
		"a passive DaemonSet that finds the API server by name": {
			scenario{with: "dials-by-name,never-writes", release: "by-name", values: "kind: DaemonSet", watches: "{sample: configmap.yaml, passive: true, " + labelFilter + "}"},
			0, "PASS scope/created: 12 decoys delivered",
		},
		"a pod that its namespace forbids": {
			scenario{release: "forbidden", values: "level: restricted"}, 2, `faulty does not start: ReplicaSet forbidden/\S+: .*violates PodSecurity "restricted`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := onKind(t, expected.profile(), "--reuse", c.name, "--only", "scope/created,scope/updated", "--verbose").finish(expected.code)
			r.Expect(r.output.String()).To(MatchRegexp(expected.says))
			r.expectNoArtifactToHold()
		})
	}
}

func TestKindCoreIsInconclusiveOnceTheRecorderIsGone(t *testing.T) {
	c := sharedCluster(t)
	r := onKind(t, scenario{release: "cut-off", limits: "window: 10m"}.profile(), "--reuse", c.name, "--only", "scope/created")
	r.startUntil(whenIdle)
	pods, err := c.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=recorder-faulty,status.phase=Running"})
	r.Expect(pods, err).To(HaveField("Items", HaveLen(1)))
	r.Expect(c.CoreV1().Pods(pods.Items[0].Namespace).Delete(t.Context(), "recorder-faulty", metav1.DeleteOptions{})).To(Succeed())
	r.finish(3)
	r.Expect(r.report.Reason).To(HavePrefix("the record of faulty has a gap"))
}

func TestKindNeverAdoptsOrDeletesAClusterThatItDidNotMake(t *testing.T) {
	c, r := sharedCluster(t), onKind(t, scenario{}.profile(), "--reuse", "absent")
	second := framework.KindProvider().WithName(c.name)
	r.Expect(second.Create(t.Context())).Error().To(MatchError(ContainSubstring("exists already")))
	r.Expect(second.Destroy(t.Context())).To(Succeed())

	output, err := r.command("clean", "--delete", c.name)
	r.Expect(err).To(HaveOccurred())
	r.Expect(output).To(ContainSubstring("handsoff did not make"))
	r.Expect(nodesOf(r.WithT, c.name)).To(HaveLen(1))
	r.Expect(r.finish(4).report.Reason).To(HavePrefix(`no kind cluster is named "absent"`))
}

func TestKindForE2EFrameworkLoadsArchivesAndExportsLogs(t *testing.T) {
	g, c, dir := NewWithT(t), sharedCluster(t), t.TempDir()
	archive := filepath.Join(dir, "image.tar")
	g.Expect(execute(filepath.Join(bin, "handsoff"), "image", "--tag", "archived:v1", "--output", archive)).Error().To(Succeed())
	g.Expect(c.provider.LoadImageArchive(t.Context(), archive)).To(Succeed())
	g.Expect(execute("docker", "exec", c.name+"-control-plane", "crictl", "images")).To(ContainSubstring("archived"))
	g.Expect(c.provider.LoadImage(t.Context(), "absent:v1")).To(MatchError("docker has no image with the tag absent:v1"))

	g.Expect(c.provider.ExportLogs(t.Context(), dir)).To(Succeed())
	g.Expect(filepath.Join(dir, c.name+"-control-plane", "kubelet.log")).To(BeARegularFile())
}
