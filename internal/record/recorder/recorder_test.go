package recorder_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/cluster/audit"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/internal/record/podrecorder"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/record/sink"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

const (
	configMaps   = "/api/v1/namespaces/default/configmaps"
	jsonType     = "application/json"
	mergeType    = "application/merge-patch+json"
	protobufType = "application/vnd.kubernetes.protobuf"
)

// bench is a recorder in front of a real API server.
type bench struct {
	handle
	access  cluster.Access
	journal *history.Journal
	file    *bytes.Buffer
	token   string
	sink    *spy
}

type handle interface {
	Endpoint() recorder.Endpoint
	EndWatch(request int)
	Resync(recorder.Resync)
	Flush(ctx context.Context)
	Disconnect(ctx context.Context)
	Close() error
}

type starter func(testing.TB, recorder.Config) (handle, error)

func startInProcess(_ testing.TB, config recorder.Config) (handle, error) {
	return recorder.Start(config)
}

// startInPod puts the link of a recorder in a pod between the recorder and the ledger.
func startInPod(t testing.TB, config recorder.Config) (handle, error) {
	near, far := net.Pipe()
	go podrecorder.Serve(far, recorder.Config{Upstream: config.Upstream, ErrorLog: config.ErrorLog}) //nolint:errcheck // Attach is told.
	return podrecorder.Attach(t.Context(), near, podrecorder.Config{
		Sink: config.Sink, TokenPrefix: config.Tokens.Prefix(), AuditPrefix: config.AuditPrefix, Lost: func(cause string) { t.Error(cause) },
	})
}

func newBench(t testing.TB, start starter) *bench {
	g, secrets := NewWithT(t), &redact.Secrets{}
	b := &bench{file: &bytes.Buffer{}, access: localtest.Start(t, secrets)}
	client, err := kube.NewClient(b.access.Admin, func() bool { return true })
	g.Expect(err).To(Succeed())
	b.journal = history.NewJournal(ledger.NewWriter(b.file, secrets), ledger.Header{Operator: "op"})
	factory := fixture.NewFactory(t.Context(), observer.Config{
		Client: client, Journal: b.journal, Profile: &profile.Profile{}, Tokens: token.NewSource(), Secrets: secrets,
	})
	identity, err := factory.Identity(t.Context(), profile.Operator{Name: "op"})
	g.Expect(err).To(Succeed())
	b.token = identity.Token

	b.sink = &spy{Sink: &sink.Sink{Operator: "op", Observer: factory.Observer}}
	b.serve(t, start, factory.Tokens)
	return b
}

func (b *bench) serve(t testing.TB, start starter, tokens *token.Source) {
	g := NewWithT(t)
	var err error
	b.handle, err = start(t, recorder.Config{
		Upstream: b.access.Admin, AuditPrefix: "recorded-", Tokens: tokens, ErrorLog: log.New(io.Discard, "", 0),
		Sink: b.sink,
	})
	g.Expect(err).To(Succeed())
	t.Cleanup(func() { g.Expect(b.Close()).To(Succeed()) })
}

// caller is an operator that speaks one version of HTTP.
type caller struct {
	*WithT
	*bench
	ctx    context.Context
	client *http.Client
	server string
	token  string
	// header is added to each request.
	header http.Header
}

func (b *bench) caller(t testing.TB, protocol string) caller {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(b.Endpoint().CA)
	roots.AppendCertsFromPEM(b.access.Admin.CAData)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: protocol == "HTTP/2.0"}
	return caller{NewWithT(t), b, t.Context(), &http.Client{Transport: transport}, b.Endpoint().URL(), b.token, nil}
}

func (c caller) open(method, path, contentType, body string) *http.Response {
	request, err := http.NewRequestWithContext(c.ctx, method, c.server+path, strings.NewReader(body))
	c.Expect(err).To(Succeed())
	maps.Copy(request.Header, c.header)
	request.Header.Set("Content-Type", contentType)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if contentType == protobufType {
		request.Header.Set("Accept", protobufType)
	}
	response, err := c.client.Do(request)
	c.Expect(err).To(Succeed())
	return response
}

func (c caller) send(method, path, contentType, body string) int {
	response := c.open(method, path, contentType, body)
	defer response.Body.Close()
	_, err := io.Copy(io.Discard, response.Body)
	c.Expect(err).To(Succeed())
	c.Flush(c.ctx)
	return response.StatusCode
}

func (c caller) create(name string) {
	c.Expect(c.send("POST", configMaps, jsonType, `{"metadata":{"name":"`+name+`"},"data":{"v":"old"}}`)).To(Equal(http.StatusCreated))
}

// entries reads the ledger's file, once the harness's own watch has caught up.
func (c caller) entries() (entries []ledger.Entry) {
	c.Eventually(func() bool {
		return history.Read(c.journal, func(h *history.History) bool { return h.Observed(h.Writes[len(h.Writes)-1]) })
	}, "1m").Should(BeTrue())
	for line := range strings.Lines(history.Read(c.journal, func(*history.History) string { return c.file.String() })) {
		var entry ledger.Entry
		c.Expect(json.Unmarshal([]byte(line), &entry)).To(Succeed())
		entries = append(entries, entry)
	}
	return entries
}

func (c caller) writes() []*history.Write {
	return history.Read(c.journal, func(h *history.History) []*history.Write { return h.Writes })
}

func (c caller) lastWrite() *history.Write { return c.writes()[len(c.writes())-1] }

func asProtobuf(name, value string) string {
	var body bytes.Buffer
	_ = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Encode(&corev1.ConfigMap{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"v": value},
	}, &body)
	return body.String()
}

func TestRecorder(t *testing.T) { testRecorder(t, newBench(t, startInProcess)) }

func TestARecorderInAPodGivesTheSameLedger(t *testing.T) {
	testRecorder(t, newBench(t, startInPod))
}

func testRecorder(t *testing.T, b *bench) {
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2.0"} {
		t.Run(protocol, func(t *testing.T) {
			t.Run("keeps each body as it was sent", func(t *testing.T) { testBodies(b.caller(t, protocol), protocol) })
			t.Run("streams watches", func(t *testing.T) { testWatches(b.caller(t, protocol), protocol) })
			t.Run("names the manager as the API server does", func(t *testing.T) { testManagers(b.caller(t, protocol)) })
			t.Run("tells old connections from new", func(t *testing.T) { testDisconnect(b.caller(t, protocol)) })
		})
	}
	t.Run("streams watches over a WebSocket", func(t *testing.T) { testWebSocketWatches(b.caller(t, "")) })
	t.Run("expires a watch over a WebSocket", func(t *testing.T) { testExpiredWebSocket(b.caller(t, "")) })
	t.Run("resyncs informers", func(t *testing.T) { testResyncOfInformers(b.caller(t, "")) })
	t.Run("resyncs a watch that takes no bookmarks", func(t *testing.T) { testResyncOfARawWatch(b.caller(t, "")) })
	t.Run("resyncs a watch over a WebSocket", func(t *testing.T) { testResyncOfAWebSocket(b.caller(t, "")) })
	t.Run("measures lists", func(t *testing.T) { testListSizes(b.caller(t, "")) })
	t.Run("knows what RBAC asks for an exec", func(t *testing.T) { testExec(b.caller(t, "")) })
	t.Run("tells writes from what stores nothing", func(t *testing.T) { testWhatIsAWrite(b.caller(t, "")) })
	t.Run("names what only the answer names", func(t *testing.T) { testNames(b.caller(t, "")) })
	t.Run("keeps refusals", func(t *testing.T) { testRefusals(b.caller(t, "")) })
	t.Run("withholds Secrets", func(t *testing.T) { testSecrets(b.caller(t, "")) })
	t.Run("lends no credentials, and cannot be bypassed unseen", func(t *testing.T) { testAccess(b.caller(t, "")) })
}

func testBodies(c caller, protocol string) {
	name := "body-" + protocol[5:6]
	for _, sent := range []struct{ method, contentType, verb, body string }{
		{"PATCH", mergeType, "patch", `{"data":{"v":"new"}` + strings.Repeat(" ", 200_000) + "}"},
		{"PATCH", "application/json-patch+json", "patch", `[{"op":"replace", "path":"/data/v", "value":"new"}]`},
		{"PATCH", "application/strategic-merge-patch+json", "patch", "{\n\"data\": {\"v\": \"new\"}}\n"},
		{"PATCH", "application/apply-patch+yaml", "apply", "# é\napiVersion: v1\nkind: ConfigMap\ndata:\n  v: new\n"},
		{"PUT", jsonType, "update", `{"metadata":{"name":"` + name + `"},"data":{"v":"new"}}`},
		{"PUT", "application/yaml", "update", "metadata: {name: " + name + "}\ndata: {v: new}"},
		{"PUT", protobufType, "update", asProtobuf(name, "new")},
	} {
		c.create(name)
		query := map[bool]string{true: "?fieldManager=op&force=true"}[sent.verb == "apply"]
		c.Expect(c.send(sent.method, configMaps+"/"+name+query, sent.contentType, sent.body)).To(Equal(http.StatusOK), sent.contentType)

		entries, w := c.entries(), c.lastWrite()
		request := entries[w.Seq-1].Request
		c.Expect(request.Body + string(request.Binary)).To(Equal(sent.body))
		c.Expect(*request).To(And(HaveField("Bytes", len(sent.body)), HaveField("Verb", sent.verb), HaveField("Protocol", protocol)))

		versions := history.Read(c.journal, func(*history.History) []*history.Version { return []*history.Version{w.Found(), w.Stored()} })
		c.Expect(string(entries[versions[0].Seq-1].Version.Content)).To(ContainSubstring(`"v":"old"`))
		c.Expect(string(entries[versions[1].Seq-1].Version.Content)).To(ContainSubstring(`"v":"new"`))
		c.Expect(versions[1].Changes).To(ConsistOf(And(HaveField("Op", ledger.Replace), HaveField("Path", BeEquivalentTo("/data/v")))))
		c.Expect(c.send("DELETE", configMaps+"/"+name, "", "")).To(Equal(http.StatusOK))
	}
}

func testWatches(c caller, protocol string) {
	for i, contentType := range []string{jsonType, protobufType} {
		name := "watched-" + protocol[5:6] + string(rune('a'+i))
		receipt := func() history.Receipt {
			return history.Read(c.journal, func(h *history.History) history.Receipt {
				return h.Process("op").Receipt(h.Object(ledger.Ref{Resource: "configmaps", Namespace: "default", Name: name}))
			})
		}
		c.create(name)
		c.Expect(c.send("GET", configMaps, contentType, "")).To(Equal(http.StatusOK))
		c.Eventually(receipt, "1m").Should(HaveField("View.Verb", "list"))

		response := c.open("GET", configMaps+"?watch=1&fieldSelector=metadata.name="+name, contentType, "")
		frames := wire.NewFrames(bufio.NewReader(response.Body), response.Header.Get("Content-Type"))
		// Each event is read before the next is caused, so one that was held back would block for ever.
		for _, want := range []string{"ADDED", "MODIFIED"} {
			frame, err := frames.Next()
			c.Expect(err).To(Succeed())
			eventType, _ := frames.Decode(frame)
			c.Expect(eventType).To(Equal(want))
			c.send("PATCH", configMaps+"/"+name, mergeType, `{"data":{"v":"new"}}`)
		}
		c.Eventually(receipt, "1m").Should(HaveField("View.Verb", "watch"))

		c.EndWatch(receipt().View.Seq)
		c.Expect(io.ReadAll(response.Body)).To(BeEmpty(), "it ends cleanly")
		c.Expect(response.Body.Close()).To(Succeed())
	}
}

func testWhatIsAWrite(c caller) {
	c.create("kept")
	before := len(c.writes())
	for _, request := range [][4]string{
		{"PATCH", configMaps + "/kept?dryRun=All", mergeType, `{"data":{"v":"new"}}`},
		{"DELETE", configMaps + "/kept?dryRun=All", "", ""},
		{"DELETE", configMaps + "/kept", jsonType, `{"dryRun":["All"]}`},
		{"POST", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", jsonType, `{"spec":{"namespace":"default"}}`},
		{"POST", "/api/v1/namespaces/handsoff-system/serviceaccounts/op/token", jsonType, `{}`},
	} {
		c.Expect(c.send(request[0], request[1], request[2], request[3])).To(BeNumerically("<", 300), request[1])
	}
	c.Expect(c.writes()).To(HaveLen(before))

	c.send("DELETE", configMaps+"/kept?dryRun=All", jsonType, `{}`)
	c.Expect(c.send("GET", configMaps+"/kept", "", "")).To(Equal(http.StatusNotFound), "the API server reads the body alone")
	c.Expect(c.writes()).To(HaveLen(before + 1))
}

func testNames(c caller) {
	var names []string
	for range 2 {
		c.send("POST", configMaps, jsonType, `{"metadata":{"generateName":"made-","labels":{"sweep":"me"}}}`)
		names = append(names, c.lastWrite().Target.Name)
	}
	c.Expect(names).To(HaveEach(MatchRegexp(`^made-\w{5}$`)))

	before := len(c.writes())
	c.send("DELETE", configMaps+"?labelSelector=sweep=me", protobufType, "")
	c.Expect(c.writes()[before:]).To(ConsistOf(HaveField("Target.Name", names[0]), HaveField("Target.Name", names[1])))
}

func testRefusals(c caller) {
	c.Expect(c.send("POST", configMaps, protobufType, asProtobuf("Invalid", ""))).To(Equal(http.StatusUnprocessableEntity))
	c.Expect(c.lastWrite()).To(And(HaveField("Target.Name", "Invalid"), HaveField("Response.TooLarge", false),
		HaveField("Response.Message", ContainSubstring("is invalid"))))

	c.create("small")
	for size, status := range map[int]int{300_000: http.StatusUnprocessableEntity, 5 << 20: http.StatusRequestEntityTooLarge} {
		body := `{"metadata":{"annotations":{"a":"` + strings.Repeat("x", size) + `"}}}`
		c.Expect(c.send("PATCH", configMaps+"/small", mergeType, body)).To(Equal(status))
		c.Expect(c.lastWrite()).To(And(HaveField("Bytes", len(body)), HaveField("Response.TooLarge", true)))
	}
}

func testSecrets(c caller) {
	c.send("POST", "/api/v1/namespaces/default/secrets", jsonType, `{"metadata":{"name":"s"},"stringData":{"long":"swordfish-9000","pin":"z9q"}}`)
	c.entries()
	c.send("POST", configMaps, jsonType, `{"metadata":{"name":"leak"},"data":{"plain":"swordfish-9000","encoded":"c3dvcmRmaXNoLTkwMDA="}}`)
	c.entries()

	text := history.Read(c.journal, func(*history.History) string { return c.file.String() })
	c.Expect(text).To(ContainSubstring(`"plain":"**************"`))
	for _, secret := range []string{"swordfish", "c3dvcmRmaXNo", `"z9q`, `"ejlx`, c.token} {
		c.Expect(strings.Contains(text, secret)).To(BeFalse(), secret)
	}
}

func testAccess(c caller) {
	stranger, direct := c, c
	stranger.token, direct.server = "", c.access.Admin.Host
	c.Expect(stranger.send("GET", configMaps, "", "")).To(Equal(http.StatusUnauthorized))

	reader := audit.Reader{Logs: c.access.AuditLogs, RecordedPrefix: "recorded-", Suspect: func(string) bool { return true }}
	c.Expect(reader.Bypasses(c.ctx)).To(BeEmpty())
	c.Expect(direct.send("GET", configMaps+"?limit=1", "", "")).To(Equal(http.StatusOK))
	c.Expect(reader.Bypasses(c.ctx)).To(ConsistOf(ledger.Bypass{User: "system:serviceaccount:handsoff-system:op", Verb: "list", Path: configMaps}))

	direct.token = ""
	c.Expect(direct.send("GET", "/version", "", "")).To(Equal(http.StatusUnauthorized), "the cluster is closed to other users")
}
