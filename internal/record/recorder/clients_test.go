package recorder_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	. "github.com/onsi/gomega"
	"golang.org/x/net/websocket"

	"github.com/handsoff-e2e/handsoff/internal/judge/roles"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// spy keeps the last arrival, and can have a watch expire.
type spy struct {
	recorder.Sink
	last   atomic.Pointer[recorder.Arrival]
	expire atomic.Bool
}

func (s *spy) Admit(arrival recorder.Arrival) (recorder.Admission, error) {
	s.last.Store(&arrival)
	admission, err := s.Sink.Admit(arrival)
	if s.expire.Swap(false) {
		admission.Fault.Status = http.StatusGone
	}
	return admission, err
}

func testManagers(c caller) {
	for _, agent := range []string{"", "/1.0", "no slash (at all)", "a\tb\u200bc\xff/1", strings.Repeat("long", 40), "x" + strings.Repeat("é", 70)} {
		c.create("managed")
		c.header = http.Header{"User-Agent": {agent}}
		c.Expect(c.send("PATCH", configMaps+"/managed", mergeType, `{"data":{"added":"1"}}`)).To(Equal(http.StatusOK))
		c.header = nil
		c.entries()

		w := c.lastWrite()
		stored := history.Read(c.journal, func(*history.History) *history.Version { return w.Stored() })
		c.Expect(stored).NotTo(BeNil(), "%q", agent)
		c.Expect(stored.Managers).To(ContainElement(w.Manager), "%q", agent)
		c.send("DELETE", configMaps+"/managed", "", "")
	}
}

func testDisconnect(c caller) {
	c.client.CloseIdleConnections()
	response := c.open("GET", configMaps+"?watch=true", "", "")
	defer response.Body.Close()
	before := c.sink.last.Load().Disconnects

	c.Disconnect(c.ctx)
	_, err := io.ReadAll(response.Body)
	c.Expect(err).To(HaveOccurred(), "a connection that stays open is cut")
	c.Expect(c.send("GET", configMaps, "", "")).To(Equal(http.StatusOK))
	c.Expect(c.sink.last.Load().Disconnects).To(Equal(before + 1))
}

func (c caller) webSocket(server, path string, header http.Header, protocols ...string) (*websocket.Conn, error) {
	config, err := websocket.NewConfig(strings.Replace(server, "https", "wss", 1)+path, server)
	c.Expect(err).To(Succeed())
	config.TlsConfig = c.client.Transport.(*http.Transport).TLSClientConfig
	config.Header, config.Protocol = header, protocols
	return config.DialContext(c.ctx)
}

func (c caller) bearer(accept string) http.Header {
	return http.Header{"Authorization": {"Bearer " + c.token}, "Accept": {accept}}
}

// message is one that a WebSocket carried, with the type of its frame.
type message struct {
	payload   string
	frameType byte
}

func (c caller) receive(socket *websocket.Conn) (got message) {
	codec := websocket.Codec{Unmarshal: func(payload []byte, frameType byte, _ any) error {
		got = message{string(payload), frameType}
		return nil
	}}
	c.Expect(codec.Receive(socket, nil)).To(Succeed())
	return got
}

func (c caller) lastView() history.View {
	return history.Read(c.journal, func(h *history.History) history.View {
		views := h.Process("op").Views
		return *views[len(views)-1]
	})
}

func testWebSocketWatches(c caller) {
	inProtocol := []string{"base64url.bearer.authorization.k8s.io." + base64.RawURLEncoding.EncodeToString([]byte(c.token)), "binary.k8s.io"}
	for i, watch := range []struct {
		path      string
		header    http.Header
		protocols []string
	}{
		{configMaps + "?watch=true&fieldSelector=metadata.name=", c.bearer(jsonType), nil},
		{configMaps + "?watch=1&fieldSelector=metadata.name=", c.bearer(protobufType), nil},
		{configMaps + "?watch=True&fieldSelector=metadata.name=", nil, inProtocol},
		{"/api/v1/watch/namespaces/default/configmaps/", c.bearer(jsonType), nil},
	} {
		name := fmt.Sprint("socket-", i)
		c.create(name)
		recorded, err := c.webSocket(c.server, watch.path+name, watch.header, watch.protocols...)
		c.Expect(err).To(Succeed(), watch.path)
		// The Audit-ID keeps this comparison from counting as a way around the recorder.
		header := c.bearer(watch.header.Get("Accept"))
		header.Set("Audit-ID", "recorded-0")
		direct, err := c.webSocket(c.access.Admin.Host, watch.path+name, header)
		c.Expect(err).To(Succeed())

		c.Expect(c.receive(recorded)).To(Equal(c.receive(direct)))
		c.send("PATCH", configMaps+"/"+name, mergeType, `{"data":{"v":"`+strings.Repeat("large", 20_000)+`"}}`)
		c.Expect(c.receive(recorded)).To(Equal(c.receive(direct)))
		c.Expect(direct.Close()).To(Succeed())

		c.entries()
		c.Eventually(func() bool {
			return history.Read(c.journal, func(h *history.History) bool {
				object := h.Object(ledger.Ref{Resource: "configmaps", Namespace: "default", Name: name})
				receipt := h.Process("op").Receipt(object)
				return receipt.ResourceVersion == object.Latest().ResourceVersion && receipt.View.Open()
			})
		}, "1m").Should(BeTrue(), "the event is in the ledger")

		if i%2 == 0 {
			c.EndWatch(c.lastView().Seq)
			c.Expect(io.ReadAll(recorded)).To(BeEmpty(), "it ends cleanly")
		}
		_ = recorded.Close() // The recorder may have hung up first.
		c.Eventually(c.lastView, "1m").Should(HaveField("Closed", true))
	}

	_, err := c.webSocket(c.server, configMaps+"?watch=true", nil)
	c.Expect(err).To(HaveOccurred())
	c.Eventually(c.lastView, "1m").Should(HaveField("Status", http.StatusUnauthorized))
}

func testExpiredWebSocket(c caller) {
	c.sink.expire.Store(true)
	socket, err := c.webSocket(c.server, configMaps+"?watch=true&resourceVersion=1", c.bearer(jsonType))
	c.Expect(err).To(Succeed())
	defer socket.Close()
	c.Expect(c.receive(socket).payload).To(And(ContainSubstring(`"type":"ERROR"`), ContainSubstring(`"code":410`)))
	c.Expect(io.ReadAll(socket)).To(BeEmpty())
}

func testExec(c caller) {
	c.journal.Record(ledger.Entry{Cluster: &ledger.Cluster{Version: "v1.34.3"}})
	_, err := c.webSocket(c.server, "/api/v1/namespaces/default/pods/absent/exec?command=true&stdout=true", c.bearer(jsonType))
	c.Expect(err).To(HaveOccurred(), "RBAC lets it through, and then there is no such pod")
	c.Flush(c.ctx)
	sessions := history.Read(c.journal, func(h *history.History) []*history.Write { return h.Sessions })
	c.Expect(sessions).To(HaveExactElements(And(HaveField("Subresource", "exec"), HaveField("Request.Write", false))))
	c.Expect(string(history.Read(c.journal, roles.Least))).To(MatchRegexp(`- pods/exec\n +verbs:\n +- get\n(-|$)`))
}
