// Package recorder is the TLS reverse proxy between an operator and the API
// server. It passes on the caller's credentials, never its own.
package recorder

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/handsoff-e2e/handsoff/internal/base/pki"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// Config is what a Recorder works with.
type Config struct {
	// Upstream gives the API server's address and CA. Its credentials are not used.
	Upstream *rest.Config
	// AuditPrefix starts the Audit-ID of each request, so that the audit log shows which came another way.
	AuditPrefix string
	Sink        Sink
	Tokens      *token.Source
	ErrorLog    *log.Logger
	// Addresses share one IP, and the first is the Endpoint. The default is a free port on loopback.
	Addresses []netip.AddrPort
	// Names are those that its certificate holds beside the IP.
	Names []string
	// Clock is the operator's. The default is the machine's.
	Clock Clock
}

// Endpoint is how an operator reaches its recorder.
type Endpoint struct {
	Address netip.AddrPort
	CA      []byte
}

// URL is the server for a kubeconfig.
func (e Endpoint) URL() string { return "https://" + e.Address.String() }

// Recorder serves one operator.
type Recorder struct {
	endpoint Endpoint
	config   Config
	server   *http.Server
	upstream *url.URL
	// plain speaks HTTP/1.1. An upgrade, such as exec, needs that, and a write is quicker with it.
	transport, plain *http.Transport

	connections connections

	mu      sync.Mutex
	watches map[int]*watchBody
	// streams holds what the latest watch of each has carried.
	streams map[stream]*carried
}

var loopback = netip.MustParseAddrPort("127.0.0.1:0")

// Start listens until Close.
func Start(config Config) (*Recorder, error) {
	if len(config.Addresses) == 0 {
		config.Addresses = []netip.AddrPort{loopback}
	}
	if config.Clock == nil {
		config.Clock = machineClock{}
	}
	upstream, _, err := rest.DefaultServerUrlFor(config.Upstream)
	if err != nil {
		return nil, err
	}
	upstreamTLS, err := rest.TLSConfigFor(rest.AnonymousClientConfig(config.Upstream))
	if err != nil {
		return nil, err
	}
	serving, err := pki.NewServing("handsoff-recorder", config.Addresses[0].Addr().AsSlice(), config.Names...)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(serving.Cert, serving.Key)
	if err != nil {
		return nil, err
	}
	proxy := config.Upstream.Proxy
	if proxy == nil {
		proxy = utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment)
	}

	r := &Recorder{
		config: config, upstream: upstream, watches: map[int]*watchBody{}, streams: map[stream]*carried{},
		transport: &http.Transport{TLSClientConfig: upstreamTLS.Clone(), Proxy: proxy, ForceAttemptHTTP2: true, DisableCompression: true},
		// A write is not sent twice, so an idle connection must be dropped here before the other end may drop it.
		plain: &http.Transport{TLSClientConfig: upstreamTLS.Clone(), Proxy: proxy, DisableCompression: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: 10 * time.Second},
	}
	r.server = &http.Server{
		Handler: r, ErrorLog: config.ErrorLog, ReadHeaderTimeout: time.Minute, ConnContext: withConnection,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
	}
	for _, address := range slices.Backward(config.Addresses) {
		listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("starting the recorder: %w", err), r.Close())
		}
		r.endpoint = Endpoint{Address: netip.MustParseAddrPort(listener.Addr().String()), CA: serving.CA}
		go r.server.ServeTLS(trackingListener{listener, &r.connections}, "", "") //nolint:errcheck // It returns only once Close is called.
	}
	return r, nil
}

// Endpoint is where it listens.
func (r *Recorder) Endpoint() Endpoint { return r.endpoint }

// Flush has nothing to do, since the Sink is called directly.
func (*Recorder) Flush(context.Context) {}

// Close ends every connection at once.
func (r *Recorder) Close() error {
	defer r.transport.CloseIdleConnections()
	defer r.plain.CloseIdleConnections()
	// The server leaves upgraded connections open.
	defer r.connections.closeAll()
	return r.server.Close()
}

// writeTimeout is longer than the API server's own, which therefore answers first.
const writeTimeout = 2 * time.Minute

// errServed keeps the proxy from answering a second time. It still closes the API server's answer.
var errServed = errors.New("the watch was served over a WebSocket")

func (r *Recorder) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	release := r.config.Clock.Hold()
	defer release()
	call, err := r.receive(request)
	if err != nil {
		http.Error(response, "handsoff recorder: "+err.Error(), http.StatusBadRequest)
		return
	}
	if call.Refusal != "" {
		refuse(response, http.StatusForbidden, call.Refusal)
		return
	}
	if call.Fault.Status != 0 {
		r.inject(response, request, call)
		return
	}

	call.Rewrite.apply(request)

	ctx, transport := request.Context(), r.transport
	if httpstream.IsUpgradeRequest(request) && !call.webSocketWatch {
		transport = r.plain
	} else if call.Write {
		// The result is recorded even if the operator is gone before it arrives.
		var cancel context.CancelFunc
		transport = r.plain
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
		defer cancel()
	}

	proxy := httputil.ReverseProxy{
		Transport: transport, BufferPool: &buffers, ErrorLog: r.config.ErrorLog,
		Rewrite: func(proxied *httputil.ProxyRequest) {
			proxied.SetURL(r.upstream)
			// ReverseProxy drops parameters that it cannot parse; the API server must judge those.
			proxied.Out.URL.RawQuery = proxied.In.URL.RawQuery
			proxied.Out.Header.Del("Accept-Encoding")
			proxied.Out.Header.Set("Audit-ID", fmt.Sprint(r.config.AuditPrefix, call.Seq))
			if call.webSocketWatch {
				withoutUpgrade(proxied.Out.Header)
			}
		},
		ModifyResponse: func(answer *http.Response) error {
			if err := r.answer(call, answer); err != nil {
				return err
			}
			release()
			call.Fault.holdBack(request.Context(), r.config.Clock)
			if call.webSocketWatch && answer.StatusCode == http.StatusOK {
				if events := wire.NewFrames(answer.Body, answer.Header.Get("Content-Type")); events != nil {
					serveWebSocket(response, request, events, func() { r.EndWatch(call.Seq) })
					return errServed
				}
			}
			return nil
		},
		ErrorHandler: func(response http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, errServed) {
				return
			}
			r.config.Sink.Answer(ledger.Response{Request: call.Seq, Status: http.StatusBadGateway, Message: err.Error()})
			http.Error(response, "handsoff recorder: "+err.Error(), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(response, request.WithContext(ctx))
}
