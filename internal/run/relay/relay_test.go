package relay_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/run/relay"
)

func TestASOCKSProxyGetsTheCallersLoginAndHost(t *testing.T) {
	g := NewWithT(t)
	socks, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	g.Expect(err).To(Succeed())
	defer socks.Close()
	address, err := relay.Start(t.Context(), &url.URL{Scheme: "socks5", Host: socks.Addr().String()}, netip.AddrPort{})
	g.Expect(err).To(Succeed())

	caller, err := net.Dial("tcp", address.Host)
	g.Expect(err).To(Succeed())
	defer caller.Close()
	// The login is me:word.
	g.Expect(io.WriteString(caller, "CONNECT a.invalid:443 HTTP/1.1\r\nProxy-Authorization: Basic bWU6d29yZA==\r\n\r\n")).Error().To(Succeed())

	far, err := socks.Accept()
	g.Expect(err).To(Succeed())
	defer far.Close()
	for _, step := range []struct{ expect, answer string }{
		{"\x05\x02\x00\x02", "\x05\x02"},
		{"\x01\x02me\x04word", "\x01\x00"},
		{"\x05\x01\x00\x03\x09a.invalid\x01\xbb", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00hello\n"},
	} {
		g.Expect(io.ReadAll(io.LimitReader(far, int64(len(step.expect))))).To(BeEquivalentTo(step.expect))
		g.Expect(io.WriteString(far, step.answer)).Error().To(Succeed())
	}

	tunnel := bufio.NewReader(caller)
	response, err := http.ReadResponse(tunnel, &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // The tunnel follows.
	g.Expect(err).To(Succeed())
	g.Expect(response.StatusCode).To(Equal(http.StatusOK))
	g.Expect(tunnel.ReadString('\n')).To(Equal("hello\n"))
}
