//go:build browser

package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// browser is one tab of a headless Chromium. It speaks the DevTools protocol over a pipe, and so opens no port.
type browser struct {
	*WithT
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	loaded   bool
	// requests lists the URLs that pages asked for, and complaints their exceptions, dialogs and console errors.
	requests, complaints []string
}

// patience only ends a test whose browser hangs.
const patience = 5 * time.Minute

func startBrowser(t testing.TB) *browser {
	b := &browser{WithT: NewWithT(t)}
	theirCommands, commands, err := os.Pipe()
	b.Expect(err).To(Succeed())
	replies, theirReplies, err := os.Pipe()
	b.Expect(err).To(Succeed())
	b.Expect(replies.SetReadDeadline(time.Now().Add(patience))).To(Succeed())
	b.commands, b.replies = commands, bufio.NewReader(replies)

	home := t.TempDir()
	cmd := exec.Command(cmp.Or(os.Getenv("CHROMIUM"), "chromium"), "--headless", "--remote-debugging-pipe", "--user-data-dir="+home,
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--hide-scrollbars", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home), []*os.File{theirCommands, theirReplies}
	// With a pipe for its output, Wait also waits for the child processes that still write to home.
	cmd.Stderr, cmd.WaitDelay = &strings.Builder{}, time.Minute
	b.Expect(cmd.Start()).To(Succeed(), "`make test-page` installs Chromium; $CHROMIUM names another")
	_, _ = theirCommands.Close(), theirReplies.Close()
	t.Cleanup(func() {
		_ = commands.Close() // This ends it.
		_, _ = cmd.Wait(), replies.Close()
	})

	target := ask[struct{ TargetID string }](b, "Target.createTarget", `{"url": "about:blank"}`)
	b.session = ask[struct{ SessionID string }](b, "Target.attachToTarget", `{"targetId": %q, "flatten": true}`, target.TargetID).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.tell(domain+".enable", `{}`)
	}
	b.tell("Performance.enable", `{"timeDomain": "threadTicks"}`)
	b.emulate(1100, 900, "light")
	return b
}

type message struct {
	ID        int             `json:"id,omitempty"`
	SessionID string          `json:"sessionId,omitempty"`
	Method    string          `json:"method,omitempty"`
	Params    json.RawMessage `json:"params,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     json.RawMessage `json:"error,omitempty"`
}

// ask takes the parameters as a format for JSON.
func ask[Result any](b *browser, method, params string, args ...any) (result Result) {
	b.lastID++
	command, err := json.Marshal(message{ID: b.lastID, SessionID: b.session, Method: method, Params: fmt.Appendf(nil, params, args...)})
	b.Expect(err).To(Succeed())
	b.Expect(b.commands.Write(append(command, 0))).Error().To(Succeed())
	for {
		if reply := b.receive(); reply.ID == b.lastID {
			b.Expect(string(reply.Error)).To(BeEmpty(), method)
			b.Expect(json.Unmarshal(reply.Result, &result)).To(Succeed())
			return result
		}
	}
}

func (b *browser) tell(method, params string, args ...any) { ask[struct{}](b, method, params, args...) }

func (b *browser) receive() (m message) {
	text, err := b.replies.ReadBytes(0)
	b.Expect(err).To(Succeed())
	b.Expect(json.Unmarshal(text[:len(text)-1], &m)).To(Succeed())
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		var event struct{ Request struct{ URL string } }
		b.Expect(json.Unmarshal(m.Params, &event)).To(Succeed())
		b.requests = append(b.requests, event.Request.URL)
	case "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening":
		b.complaints = append(b.complaints, string(m.Params))
	}
	return m
}

func (b *browser) emulate(width, height int, scheme string) {
	b.tell("Emulation.setDeviceMetricsOverride", `{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`, width, height)
	b.tell("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme)
}

func (b *browser) open(path string) {
	b.loaded, b.requests, b.complaints = false, nil, nil
	b.tell("Page.navigate", `{"url": %q}`, "file://"+path)
	for !b.loaded {
		b.receive()
	}
}

func evaluate[Value any](b *browser, format string, args ...any) Value {
	expression, err := json.Marshal(fmt.Sprintf(format, args...))
	b.Expect(err).To(Succeed())
	reply := ask[struct {
		Result           struct{ Value Value }
		ExceptionDetails json.RawMessage
	}](b, "Runtime.evaluate", `{"expression": %s, "returnByValue": true, "awaitPromise": true}`, expression)
	b.Expect(string(reply.ExceptionDetails)).To(BeEmpty())
	return reply.Result.Value
}

// visible returns the text of each element that a reader can see without opening anything.
func (b *browser) visible(selector string) []string {
	return evaluate[[]string](b, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.textContent)`, selector)
}

// click uses the mouse, so it misses an element that is hidden or covered.
func (b *browser) click(selector string) {
	at := evaluate[[2]float64](b, `{
		const target = document.querySelector(%q);
		target.scrollIntoView({block: "center"});
		const box = target.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2]
	}`, selector)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.tell("Input.dispatchMouseEvent", `{"type": %q, "x": %f, "y": %f, "button": "left", "clickCount": 1}`, event, at[0], at[1])
	}
}

// enter replaces the text of a field.
func (b *browser) enter(selector, text string) {
	b.click(selector)
	evaluate[bool](b, `document.activeElement.select()`)
	b.tell("Input.insertText", `{"text": %q}`, text)
}

// busy returns the CPU seconds that the page's thread has used.
func (b *browser) busy() (seconds float64) {
	type metric struct {
		Name  string
		Value float64
	}
	for _, each := range ask[struct{ Metrics []metric }](b, "Performance.getMetrics", `{}`).Metrics {
		if each.Name == "TaskDuration" {
			seconds = each.Value
		}
	}
	return seconds
}

func (b *browser) screenshot(path string) {
	b.Expect(os.WriteFile(path, ask[struct{ Data []byte }](b, "Page.captureScreenshot", `{}`).Data, 0o644)).To(Succeed())
}
