// Package relay stands in for the user's proxy, for an operator that sends all its traffic there.
// It connects the operator to the recorder directly, and hands all else to that proxy. It has no credentials of its own.
package relay

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"
)

// defaultPorts has the schemes that a proxy may have.
var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// Parse takes a bare host and port for an HTTP proxy, as curl and Go do. It returns nil for a proxy that Start cannot relay to.
func Parse(value string) *url.URL {
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	proxy, err := url.Parse(value)
	if err != nil || defaultPorts[proxy.Scheme] == "" || proxy.Hostname() == "" {
		return nil
	}
	return proxy
}

// relay is an HTTP proxy on loopback.
type relay struct {
	proxy    *url.URL
	recorder netip.AddrPort
}

// Start relays until ctx ends. The URL that it returns replaces the proxy's, and has its user and password.
func Start(ctx context.Context, proxy *url.URL, recorder netip.AddrPort) (*url.URL, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go relay{proxy, recorder}.serve(ctx, caller)
		}
	}()
	return &url.URL{Scheme: "http", User: proxy.User, Host: listener.Addr().String()}, nil
}

func address(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

func (r relay) serve(ctx context.Context, caller net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = caller.Close() })

	var sent bytes.Buffer
	request, err := http.ReadRequest(bufio.NewReader(io.TeeReader(caller, &sent)))
	if err != nil {
		return
	}
	far, isProxy, err := r.dial(ctx, request)
	if err != nil {
		_, _ = io.WriteString(caller, "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\nhandsoff relay: "+err.Error()+"\n")
		return
	}
	context.AfterFunc(ctx, func() { _ = far.Close() })

	switch {
	case isProxy:
		_, err = sent.WriteTo(far)
	case request.Method == http.MethodConnect:
		_, err = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
	default:
		// The next request may be for another host.
		request.Close = true
		request.Header.Del("Proxy-Authorization")
		err = request.Write(far)
	}
	if err != nil {
		return
	}
	go func() {
		defer cancel()
		_, _ = io.Copy(far, caller) // Either side may hang up.
	}()
	_, _ = io.Copy(caller, far)
}

// dial connects to an HTTP proxy, or else to the host that the request is for.
func (r relay) dial(ctx context.Context, request *http.Request) (far net.Conn, isProxy bool, err error) {
	var dialer proxy.ContextDialer = &net.Dialer{}
	target := address(request.URL)
	switch {
	case target == r.recorder.String():
	case strings.HasPrefix(r.proxy.Scheme, "socks"):
		socks, err := proxy.SOCKS5("tcp", address(r.proxy), credentials(request), proxy.Direct)
		if err != nil {
			return nil, false, err
		}
		dialer = socks.(proxy.ContextDialer)
	case r.proxy.Scheme == "https":
		dialer, target, isProxy = &tls.Dialer{}, address(r.proxy), true
	default:
		target, isProxy = address(r.proxy), true
	}
	far, err = dialer.DialContext(ctx, "tcp", target)
	return far, isProxy, err
}

// credentials are those that the caller gave, if any.
func credentials(request *http.Request) *proxy.Auth {
	asLogin := http.Request{Header: http.Header{"Authorization": request.Header.Values("Proxy-Authorization")}}
	user, password, given := asLogin.BasicAuth()
	if !given {
		return nil
	}
	return &proxy.Auth{User: user, Password: password}
}
