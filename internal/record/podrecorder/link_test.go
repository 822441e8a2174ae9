package podrecorder

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// stalledSink never admits a request.
type stalledSink struct {
	arrived chan struct{}
	ctx     context.Context
}

func (k stalledSink) Admit(recorder.Arrival) (recorder.Admission, error) {
	close(k.arrived)
	<-k.ctx.Done()
	return recorder.Admission{}, k.ctx.Err()
}
func (stalledSink) Answer(ledger.Response)       {}
func (stalledSink) Deliver(ledger.Delivery)      {}
func (stalledSink) Hide([]recorder.Listed) []int { return nil }

func TestABrokenLinkIsReportedAndLetsNoRequestThrough(t *testing.T) {
	g := NewWithT(t)
	var reached atomic.Bool
	upstream := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer upstream.Close()
	near, far := net.Pipe()
	go Serve(far, recorder.Config{Upstream: &rest.Config{Host: upstream.URL}, ErrorLog: log.New(io.Discard, "", 0)}) //nolint:errcheck // The link is broken on purpose.

	sink, lost := stalledSink{make(chan struct{}), t.Context()}, make(chan string, 1)
	remote, err := Attach(t.Context(), near, Config{Sink: sink, TokenPrefix: "zzzz", Lost: func(cause string) { lost <- cause }})
	g.Expect(err).To(Succeed())
	go func() {
		<-sink.arrived
		_ = far.Close()
	}()

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(remote.Endpoint().CA)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	if response, err := client.Post(remote.Endpoint().URL()+"/api/v1/namespaces", "application/json", nil); err == nil {
		g.Expect(response.Body.Close()).To(Succeed())
		g.Expect(response.StatusCode).To(BeNumerically(">=", http.StatusBadRequest))
	}
	g.Expect(<-lost).To(ContainSubstring("the connection to its recorder in the cluster ended"))
	g.Expect(reached.Load()).To(BeFalse())
}

func TestALinkThatHangsIsReportedByTheFlush(t *testing.T) {
	g := NewWithT(t)
	near, far := net.Pipe()
	go func() {
		silent := newLink(far)
		_, _ = receive[hello](silent)
		send(silent, welcome{})
	}()
	var cause string
	remote, err := Attach(t.Context(), near, Config{Lost: func(given string) { cause = given }})
	g.Expect(err).To(Succeed())

	expired, cancel := context.WithCancel(t.Context())
	cancel()
	remote.Flush(expired)
	g.Expect(cause).To(ContainSubstring("stopped answering"))
}
