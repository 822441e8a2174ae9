package recorder_test

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/internal/record/sink"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

const (
	pods   = "/api/v1/namespaces/default/pods"
	events = "/api/v1/namespaces/default/events"
)

var managed = map[string]string{"managed": "true"}

// sharedCaller is an operator for ConfigMaps on a cluster that the run did not make, and user the cluster's owner.
type sharedCaller struct {
	caller
	user, harness kubernetes.Interface
}

func newSharedCaller(t *testing.T, start starter) sharedCaller {
	g, secrets, dir := NewWithT(t), &redact.Secrets{}, t.TempDir()
	g.Expect(os.CopyFS(dir, fstest.MapFS{
		"profile.yaml": {Data: []byte(`{name: op, operator: {command: ["true"]}, watches: [{sample: sample.yaml, filter: {labels: managed=true}}]}`)},
		"sample.yaml":  {Data: []byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: sample}}`)},
	})).To(Succeed())
	loaded, err := profile.Load(filepath.Join(dir, "profile.yaml"), profile.Options{})
	g.Expect(err).To(Succeed())

	b := &bench{file: &bytes.Buffer{}, access: localtest.Start(t, secrets)}
	client, err := kube.NewClient(b.access.Admin, func() bool { return true })
	g.Expect(err).To(Succeed())
	b.journal = history.NewJournal(ledger.NewWriter(b.file, secrets), ledger.Header{Operator: "op", Policy: loaded.Policy})
	b.journal.Record(ledger.Entry{Cluster: &ledger.Cluster{Shared: true}})
	f := fixture.NewFactory(t.Context(), observer.Config{
		Client: client, Journal: b.journal, Profile: loaded, Tokens: token.NewSource(), Secrets: secrets, Shared: true,
	})
	f.Run = "run"
	g.Expect(f.KeepInventory(t.Context())).To(Succeed())
	identity, err := f.Identity(t.Context(), profile.Operator{Name: "op"})
	g.Expect(err).To(Succeed())
	b.token = identity.Token
	b.sink = &spy{Sink: &sink.Sink{
		Operator: "op", Observer: f.Observer, Inventory: f.Inventory,
		Endangers: judge.Endangers, RunCondition: f.RunCondition, Fail: func(err error) { t.Error(err) },
	}}
	b.serve(t, start, f.Tokens)

	asUser := rest.CopyConfig(b.access.Admin)
	asUser.UserAgent = "kubectl"
	return sharedCaller{b.caller(t, "HTTP/2.0"), kubernetes.NewForConfigOrDie(asUser), client.Typed}
}

func (c sharedCaller) userCreates(name string, labels map[string]string) *corev1.ConfigMap {
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	object, err := c.user.CoreV1().ConfigMaps("default").Create(c.ctx, object, metav1.CreateOptions{})
	c.Expect(err).To(Succeed())
	return object
}

func (c sharedCaller) read(path, accept string) string {
	c.header = http.Header{"Accept": {accept}}
	response := c.open("GET", path, "", "")
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	c.Expect(response.StatusCode, err).To(Equal(http.StatusOK))
	return string(body)
}

// typed is the operator's client-go, which speaks protobuf.
func (c sharedCaller) typed() kubernetes.Interface {
	config := &rest.Config{Host: c.server, BearerToken: c.token, TLSClientConfig: rest.TLSClientConfig{CAData: c.Endpoint().CA}}
	config.ContentType = protobufType
	return kubernetes.NewForConfigOrDie(config)
}

func TestOnASharedCluster(t *testing.T) {
	for name, start := range map[string]starter{"in process": startInProcess, "in a pod": startInPod} {
		t.Run(name, func(t *testing.T) {
			c := newSharedCaller(t, start)
			match := c.userCreates("their-match", managed)
			c.userCreates("their-other", nil)
			account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "runner"}}
			c.Expect(c.user.CoreV1().ServiceAccounts("default").Create(c.ctx, account, metav1.CreateOptions{})).Error().To(Succeed())
			child, err := c.user.CoreV1().Pods("default").Create(c.ctx, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: "their-child", OwnerReferences: []metav1.OwnerReference{
					{APIVersion: "v1", Kind: "ConfigMap", Name: match.Name, UID: match.UID},
				}},
				Spec: corev1.PodSpec{ServiceAccountName: account.Name, Containers: []corev1.Container{{Name: "main", Image: "main"}}},
			}, metav1.CreateOptions{})
			c.Expect(err).To(Succeed())

			testHiding(c)
			testWritesToTheirs(c, match)
			testAdmissionIsConfined(c)
			c.Expect(c.user.CoreV1().ConfigMaps("default").Get(c.ctx, match.Name, metav1.GetOptions{})).To(Equal(match))
			c.Expect(c.user.CoreV1().Pods("default").Get(c.ctx, child.Name, metav1.GetOptions{})).To(Equal(child))
		})
	}
}

func testHiding(c sharedCaller) {
	c.Expect(c.read(pods, jsonType)).NotTo(ContainSubstring("their-child"))
	for _, accept := range []string{
		jsonType, protobufType, jsonType + ";as=Table;g=meta.k8s.io;v=v1", protobufType + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1",
	} {
		c.Expect(c.read(configMaps, accept)).To(And(ContainSubstring("their-other"), Not(ContainSubstring("their-match"))), accept)
	}
	c.Expect(c.typed().CoreV1().ConfigMaps("default").List(c.ctx, metav1.ListOptions{FieldSelector: "metadata.name!=kube-root-ca.crt"})).To(
		HaveField("Items", ConsistOf(HaveField("Name", "their-other"))))
	c.Expect(c.read(configMaps+"/their-match", jsonType)).To(ContainSubstring("their-match"))

	watch := c.open("GET", configMaps+"?watch=1&labelSelector=managed", "", "")
	defer watch.Body.Close()
	c.userCreates("their-late-match", managed)
	c.Expect(c.send("POST", configMaps, jsonType, `{"metadata":{"name":"its-own","labels":{"managed":"true"}}}`)).To(Equal(http.StatusCreated))
	c.Expect(bufio.NewReader(watch.Body).ReadString('\n')).To(ContainSubstring("its-own"), "the first event")
}

func testWritesToTheirs(c sharedCaller, match *corev1.ConfigMap) {
	const finalizer = `{"metadata":{"finalizers":["demo.example/cleanup"]}}`
	owned := `{"metadata":{"name":"for-theirs","ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"their-match","uid":"` + string(match.UID) + `"}]}}`
	eviction := `{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":"their-child"}}`
	for _, write := range []struct {
		method, path, contentType, body string
		status                          int
	}{
		{"PATCH", configMaps + "/their-match", mergeType, finalizer, http.StatusOK},
		{"DELETE", configMaps + "/their-match", jsonType, `{"propagationPolicy":"Foreground"}`, http.StatusOK},
		{"POST", configMaps, jsonType, owned, http.StatusCreated},
		{"PATCH", pods + "/their-child/status", mergeType, `{"status":{"message":"mine"}}`, http.StatusOK},
		{"POST", pods + "/their-child/eviction", jsonType, eviction, http.StatusCreated},
		{"POST", pods + "/their-child/exec?command=true", jsonType, "", http.StatusForbidden},
		{"PATCH", configMaps + "/their-other", mergeType, finalizer, http.StatusForbidden},
		{"POST", events, jsonType, `{"metadata":{"name":"its-own"},"involvedObject":{"namespace":"default"}}`, http.StatusCreated},
		{"PATCH", events + "/its-own", mergeType, `{"count":2}`, http.StatusOK},
		{"DELETE", events, jsonType, "", http.StatusForbidden},
		{"DELETE", configMaps + "?labelSelector=managed", jsonType, "", http.StatusOK},
	} {
		c.Expect(c.send(write.method, write.path, write.contentType, write.body)).To(Equal(write.status), write.path)
	}
	c.Expect(c.user.CoreV1().ConfigMaps("default").List(c.ctx, metav1.ListOptions{FieldSelector: "metadata.name!=kube-root-ca.crt"})).To(
		HaveField("Items", ConsistOf(HaveField("Name", "their-match"), HaveField("Name", "their-late-match"), HaveField("Name", "their-other"))))
}

func testAdmissionIsConfined(c sharedCaller) {
	const (
		configurations = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
		path           = configurations + "/op"
		webhook        = `{"name":"b.demo.example","admissionReviewVersions":["v1"],"sideEffects":"None","clientConfig":{"url":"https://127.0.0.1:1"}}`
		jsonPatchType  = "application/json-patch+json"
	)
	expectConfined := func(webhooks int) {
		c.Expect(c.user.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(c.ctx, "op", metav1.GetOptions{})).To(HaveField("Webhooks",
			And(HaveLen(webhooks), HaveEach(HaveField("MatchConditions", ConsistOf(HaveField("Name", "handsoff.test/run")))))))
	}
	c.Expect(c.typed().AdmissionregistrationV1().ValidatingWebhookConfigurations().Create(c.ctx, &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "op"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "a.demo.example", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(admissionv1.SideEffectClassNone),
			ClientConfig: admissionv1.WebhookClientConfig{URL: new("https://127.0.0.1:1")},
		}},
	}, metav1.CreateOptions{})).Error().To(Succeed())
	expectConfined(1)
	c.Expect(c.send("PATCH", path, jsonPatchType, `[{"op":"add","path":"/webhooks/-","value":`+webhook+`}]`)).To(Equal(http.StatusOK))
	expectConfined(2)
	c.Expect(c.send("PATCH", path, mergeType, `{"webhooks":[`+webhook+`]}`)).To(Equal(http.StatusOK))
	c.Expect(c.send("PATCH", path, jsonPatchType, `[{"op":"remove","path":"/webhooks/0/matchConditions"}]`)).To(Equal(http.StatusForbidden))
	expectConfined(1)

	const policies = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
	c.Expect(c.send("POST", policies, jsonType, `{"metadata":{"name":"op"},"spec":{"validations":[{"expression":"false"}],
		"matchConstraints":{"resourceRules":[{"apiGroups":[""],"apiVersions":["v1"],"operations":["CREATE"],"resources":["secrets"]}]}}}`,
	)).To(Equal(http.StatusCreated))
	c.Expect(c.send("POST", "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings", jsonType,
		`{"metadata":{"name":"op"},"spec":{"policyName":"op","validationActions":["Deny"]}}`)).To(Equal(http.StatusCreated))
	createSecret := func(as kubernetes.Interface) error {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "fixed-name"}}
		_, err := as.CoreV1().Secrets("default").Create(c.ctx, secret, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	denied := MatchError(ContainSubstring("failed expression: false"))
	c.Eventually(createSecret, "1m", "300ms").WithArguments(c.harness).Should(denied)
	c.Expect(createSecret(c.typed())).To(denied)
	c.Expect(createSecret(c.user)).To(Succeed(), "with the same credentials as the harness")
}
