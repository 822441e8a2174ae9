package process

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func serveText(t *testing.T, text string) netip.AddrPort {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text+"\n") }))
	t.Cleanup(server.Close)
	return netip.MustParseAddrPort(server.Listener.Addr().String())
}

func TestARedirectTakesOneAddressElsewhereAndLeavesTheRest(t *testing.T) {
	g, from, to, other := NewWithT(t), serveText(t, "from"), serveText(t, "to"), serveText(t, "other")
	const script = `get() { exec 3<>"/dev/tcp/$1/${2#*:}"; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -n 1 <&3; }
get 127.0.0.1 "$1"; (get ::ffff:127.0.0.1 "$1"); get 127.0.0.1 "$2"`

	var output strings.Builder
	cmd := exec.Command("bash", "-c", script, "bash", from.String(), other.String())
	cmd.Stdout, cmd.Stderr = &output, &output
	tree, err := Namespace{Mounts: []Mount{{Source: t.TempDir(), Target: t.TempDir()}}, Redirect: Redirect{From: from, To: to}}.Start(cmd)
	if errors.Is(err, ErrNoMounts) && exec.Command("unshare", "--map-root-user", "--mount", "true").Run() != nil {
		t.Skip(err)
	}
	g.Expect(err).To(Succeed())
	<-tree.Done()
	g.Expect(output.String()).To(Equal("to\nto\nother\n"))
}
