// Package recorder is the TLS reverse proxy between an operator and the API
// server. It passes on the caller's credentials, never its own.
package recorder

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/pki"
	"github.com/handsoff-e2e/handsoff/framework/internal/redact"
	"github.com/handsoff-e2e/handsoff/framework/internal/token"
)

// Config is what a Recorder works with.
type Config struct {
	// Operator is credited with every request that arrives.
	Operator string
	// Upstream gives the API server's address and CA. Its credentials are not used.
	Upstream *rest.Config
	// AuditPrefix starts the Audit-ID of each request, so that the audit log shows which came another way.
	AuditPrefix string
	Journal     *history.Journal
	Tokens      *token.Source
	Secrets     *redact.Secrets
	// BeforeWrite gives the harness the chance to see the target as it is.
	BeforeWrite func(ctx context.Context, resource schema.GroupVersionResource, target ledger.Ref, owners []metav1.OwnerReference)
	ErrorLog    *log.Logger
}

// Recorder serves one operator on a loopback port.
type Recorder struct {
	// URL and CA are what the operator's kubeconfig needs.
	URL string
	CA  []byte

	config   Config
	server   *http.Server
	upstream *url.URL
	// An upgrade, such as exec, is possible only over HTTP/1.1.
	transport, upgrades *http.Transport

	mu      sync.Mutex
	watches map[int]*watchBody
}

// Start listens until Close.
func Start(config Config) (*Recorder, error) {
	upstream, _, err := rest.DefaultServerUrlFor(config.Upstream)
	if err != nil {
		return nil, err
	}
	upstreamTLS, err := rest.TLSConfigFor(rest.AnonymousClientConfig(config.Upstream))
	if err != nil {
		return nil, err
	}
	serving, err := pki.NewServing("handsoff-recorder")
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(serving.Cert, serving.Key)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the recorder: %w", err)
	}

	r := &Recorder{
		URL: "https://" + listener.Addr().String(), CA: serving.CA, config: config, upstream: upstream,
		transport: &http.Transport{TLSClientConfig: upstreamTLS.Clone(), ForceAttemptHTTP2: true, DisableCompression: true},
		upgrades:  &http.Transport{TLSClientConfig: upstreamTLS.Clone(), DisableCompression: true},
		watches:   map[int]*watchBody{},
	}
	r.server = &http.Server{
		Handler: r, ErrorLog: config.ErrorLog, ReadHeaderTimeout: time.Minute,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
	}
	go r.server.ServeTLS(listener, "", "") //nolint:errcheck // It returns only once Close is called.
	return r, nil
}

// Close ends every connection at once.
func (r *Recorder) Close() error {
	defer r.transport.CloseIdleConnections()
	return r.server.Close()
}

// writeTimeout is longer than the API server's own, which therefore answers first.
const writeTimeout = 2 * time.Minute

func (r *Recorder) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	call, err := r.receive(request)
	if err != nil {
		http.Error(response, "handsoff recorder: "+err.Error(), http.StatusBadRequest)
		return
	}

	ctx, transport := request.Context(), r.transport
	if httpstream.IsUpgradeRequest(request) {
		transport = r.upgrades
	} else if call.Write {
		// The result is recorded even if the operator is gone before it arrives.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
		defer cancel()
	}

	proxy := httputil.ReverseProxy{
		Transport: transport, ErrorLog: r.config.ErrorLog,
		Rewrite: func(proxied *httputil.ProxyRequest) {
			proxied.SetURL(r.upstream)
			// ReverseProxy drops parameters that it cannot parse; the API server must judge those.
			proxied.Out.URL.RawQuery = proxied.In.URL.RawQuery
			proxied.Out.Header.Del("Accept-Encoding")
			proxied.Out.Header.Set("Audit-ID", fmt.Sprint(r.config.AuditPrefix, call.seq))
		},
		ModifyResponse: func(answer *http.Response) error { return r.answer(call, answer) },
		ErrorHandler: func(response http.ResponseWriter, _ *http.Request, err error) {
			r.config.Journal.Record(ledger.Entry{Response: &ledger.Response{Request: call.seq, Status: http.StatusBadGateway, Message: err.Error()}})
			http.Error(response, "handsoff recorder: "+err.Error(), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(response, request.WithContext(ctx))
}
