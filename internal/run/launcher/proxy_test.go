package launcher

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// variablesFor returns what a program would find in its environment.
func variablesFor(t *testing.T, content string, recorder netip.AddrPort, variables ...string) map[string]string {
	g := NewWithT(t)
	cmd := &exec.Cmd{Path: filepath.Join(t.TempDir(), "operator"), Env: variables}
	g.Expect(os.WriteFile(cmd.Path, []byte(content), 0o755)).To(Succeed())
	g.Expect(avoidProxies(t.Context(), cmd, recorder)).To(Succeed())
	found := map[string]string{}
	for _, variable := range cmd.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		found[name] = value
	}
	return found
}

func TestAClientThatIgnoresNoProxyReachesTheRecorderAndTheProxy(t *testing.T) {
	g := NewWithT(t)
	recorder := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "recorder") }))
	defer recorder.Close()
	proxied := make(chan string, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		proxied <- request.Method + " " + request.Host + " " + request.Header.Get("Proxy-Authorization")
		w.WriteHeader(http.StatusTeapot)
	}))
	defer proxy.Close()
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte("me:word"))

	for _, name := range proxyVariables {
		given := name + "=me:word@" + proxy.Listener.Addr().String()
		through, err := url.Parse(variablesFor(t, "", netip.MustParseAddrPort(recorder.Listener.Addr().String()), given)[name])
		g.Expect(err).To(Succeed())
		transport := recorder.Client().Transport.(*http.Transport).Clone()
		transport.Proxy = http.ProxyURL(through)
		get := func(address string) (string, error) {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil) // It is well formed.
			response, err := transport.RoundTrip(request)
			if err != nil {
				return "", err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			return string(body), err
		}

		g.Expect(get(recorder.URL)).To(Equal("recorder"))
		g.Expect(proxied).NotTo(Receive())
		g.Expect(get("https://outside.invalid")).Error().To(MatchError(ContainSubstring("teapot")))
		g.Expect(proxied).To(Receive(Equal("CONNECT outside.invalid:443 " + login)))
		g.Expect(get("http://outside.invalid")).To(BeEmpty())
		g.Expect(proxied).To(Receive(Equal("GET outside.invalid " + login)))
	}
}

func TestProxyVariables(t *testing.T) {
	g, recorder := NewWithT(t), netip.MustParseAddrPort("127.0.0.1:6443")
	const direct = "127.0.0.1,kubernetes,kubernetes.default,kubernetes.default.svc,kubernetes.default.svc.cluster.local"
	g.Expect(variablesFor(t, "", recorder)).To(Equal(map[string]string{"NO_PROXY": direct, "no_proxy": direct}))
	g.Expect(variablesFor(t, "", recorder, "no_proxy=.corp")).To(HaveKeyWithValue("NO_PROXY", direct+",.corp"))
	g.Expect(variablesFor(t, "", recorder, "NO_PROXY=*")).To(HaveKeyWithValue("no_proxy", "*"))
	g.Expect(variablesFor(t, "", recorder, "HTTPS_PROXY=proxy.invalid", "HTTPS_PROXY=")).To(HaveKeyWithValue("HTTPS_PROXY", ""))
	g.Expect(variablesFor(t, "\x7fELF kube/http-proxy", recorder, "https_proxy=http://proxy.invalid")).To(And(
		Not(HaveKey("https_proxy")), HaveKeyWithValue("ALL_PROXY", "http://proxy.invalid")))
}
