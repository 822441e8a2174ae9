// Command baseline is the test that a careful maintainer writes by hand, with envtest and an audit log.
// make bench measures handsoff against it. Its argument is the stamper binary, and it needs $KUBEBUILDER_ASSETS.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	window = 5 * time.Second
	edits  = 10
	policy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [{"level": "Request", "users": ["stamper"]}]}`
)

func main() {
	RegisterFailHandler(func(message string, _ ...int) { panic(message) })
	SetDefaultEventuallyTimeout(time.Minute)
	dir, err := os.MkdirTemp("", "baseline-")
	Expect(err).To(Succeed())
	defer os.RemoveAll(dir)

	Expect(os.WriteFile(filepath.Join(dir, "policy.json"), []byte(policy), 0o600)).To(Succeed())
	auditLog, cluster := filepath.Join(dir, "audit.log"), &envtest.Environment{UseExistingCluster: new(false)}
	cluster.ControlPlane.GetAPIServer().Configure().Set("audit-policy-file", filepath.Join(dir, "policy.json")).Set("audit-log-path", auditLog).Set("bind-address", "127.0.0.1")
	// These are handsoff's own settings. With no default route, as in a network namespace, the API server does not start otherwise.
	cluster.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	config, err := cluster.Start()
	Expect(err).To(Succeed())
	defer func() { Expect(cluster.Stop()).To(Succeed()) }()
	api, err := client.New(config, client.Options{})
	Expect(err).To(Succeed())

	user, err := cluster.AddUser(envtest.User{Name: "stamper", Groups: []string{"system:masters"}}, nil)
	Expect(err).To(Succeed())
	kubeconfig, err := user.KubeConfig()
	Expect(err).To(Succeed())
	Expect(os.WriteFile(filepath.Join(dir, "kubeconfig"), kubeconfig, 0o600)).To(Succeed())
	start := func() (stop func()) {
		operator := exec.Command(os.Args[1], "--kubeconfig="+filepath.Join(dir, "kubeconfig"))
		Expect(operator.Start()).To(Succeed())
		return func() {
			Expect([]error{operator.Process.Signal(syscall.SIGTERM), operator.Wait()}).To(HaveEach(Succeed()))
		}
	}
	excludedIsUntouched := func() {
		Consistently(writtenNames, window, 100*time.Millisecond).WithArguments(auditLog).Should(And(ContainElement("matching"), Not(ContainElement("excluded"))))
	}

	func() {
		defer start()()
		createAndEdit(context.Background(), api)
		excludedIsUntouched()
	}()
	defer start()()
	excludedIsUntouched()
}

func createAndEdit(ctx context.Context, api client.Client) {
	matching := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "matching", Labels: map[string]string{"demo/managed": "true"}}}
	Expect(api.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "excluded"}})).To(Succeed())
	Expect(api.Create(ctx, matching)).To(Succeed())
	for edit := 0; ; edit++ {
		Eventually(func() (string, error) {
			err := api.Get(ctx, client.ObjectKeyFromObject(matching), matching)
			return matching.Annotations["demo/hash"], err
		}).ShouldNot(Equal(matching.Annotations["demo/hash"]))
		if edit == edits {
			return
		}
		patch := client.MergeFrom(matching.DeepCopy())
		matching.Data = map[string]string{"greeting": fmt.Sprint(edit)}
		Expect(api.Patch(ctx, matching, patch)).To(Succeed())
	}
}

func writtenNames(auditLog string) (names []string, err error) {
	text, err := os.ReadFile(auditLog)
	for line := range bytes.Lines(text) {
		var event struct {
			Verb      string
			ObjectRef struct{ Name string }
		}
		// The last line may be half written.
		if json.Unmarshal(line, &event) == nil && slices.Contains([]string{"create", "update", "patch", "delete"}, event.Verb) {
			names = append(names, event.ObjectRef.Name)
		}
	}
	return names, err
}
