//go:build browser

package report

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

// inBrowser opens the page of a ledger, and afterwards expects that it fetched nothing and raised no error.
// With $SCREENSHOTS set, it leaves a picture in that folder.
func inBrowser(t *testing.T, dir string) *browser {
	path, b := writePage(t, dir), startBrowser(t)
	b.open(path)
	t.Cleanup(func() {
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			b.screenshot(filepath.Join(folder, t.Name()+".png"))
		}
		b.Expect(b.requests).To(HaveEach(Or(Equal("file://"+path), Equal("data:,"))))
		b.Expect(b.complaints).To(BeEmpty())
	})
	return b
}

func (b *browser) expectNoSidewaysScrolling() {
	b.emulate(390, 800, "light")
	b.Expect(evaluate[int](b, `document.documentElement.scrollWidth`)).To(Equal(390))
	b.emulate(1100, 900, "light")
}

func TestBrowserShowsARealRun(t *testing.T) {
	b := inBrowser(t, ledgertest.Save(t, ledgertest.Format1(t)))
	b.Expect(evaluate[string](b, `document.body.innerText`)).To(HavePrefix("FAIL faulty"))
	b.Expect(b.visible("#reached dd")).To(ContainElement(ContainSubstring("children: ConfigMap")))
	b.Expect(b.visible("#findings h3")).To(ConsistOf(ContainSubstring("out of scope: patch of Namespace (label demo/in-use)")))
	b.Expect(b.visible(".next dd")).To(ContainElement(HavePrefix("- {check: scope, verbs: [patch], kind: Namespace")))
	b.Expect(b.visible(".event")).To(HaveExactElements(ContainSubstring("PATCH 46 B → 200 adds label demo/in-use line 69"), ContainSubstring("changes nothing")))
	b.Expect(b.visible(".diff .added")).To(ConsistOf(`    demo/in-use: "true"` + "\n"))

	b.Expect(b.visible(".finding > summary")).To(HaveLen(1))
	b.click(".further > summary")
	b.Expect(b.visible(".finding > summary")).To(HaveLen(4))
	b.enter("#finding-filter", "BYSTANDERS qr0klcb")
	b.Expect(b.visible(".finding > summary")).To(ConsistOf(HavePrefix("Namespace handsoff-qr0klcb")))
	b.enter("#finding-filter", "nothing-like-it")
	b.Expect(b.visible("#findings article, #no-finding")).To(ConsistOf("No finding matches."))

	const patches = "#sizes .chart:first-child "
	b.Expect(b.visible(patches + "figcaption")).To(ConsistOf("Largest patch level at 57 B"))
	b.Expect(b.visible(patches + "text.limit")).To(ConsistOf("limits.patchBytes: 32,768 B"))
	b.Expect(b.visible(patches + "circle")).To(And(HaveLen(6), ContainElement("edit 6: 57 B")))

	b.Expect(b.visible("#write-count")).To(ConsistOf(HavePrefix("42 writes to ")))
	b.Expect(b.visible(".object")[:4]).To(HaveEach(ContainSubstring("finding")))
	b.click("[data-sort=largest]")
	b.Expect(b.visible(".object")[0]).To(HaveSuffix("780 B"))
	b.enter("#write-filter", "namespace qr0kdbb adds")
	b.Expect(b.visible("#write-count")).To(ConsistOf("1 write to 1 object"))
	b.click(".object button")
	b.Expect(b.visible(".log tbody td")).To(HaveExactElements("69", "4.056 s", "PATCH", "46 B", "200", "adds label demo/in-use"))
	b.expectNoSidewaysScrolling()

	b.click(`nav [href="#checks"]`)
	b.Expect(b.visible("#checks tr")).To(ContainElement(ContainSubstring("6 decoys delivered, none written")))
	const background = `getComputedStyle(document.body).backgroundColor`
	light := evaluate[string](b, background)
	b.emulate(1100, 900, "dark")
	b.Expect(evaluate[string](b, background)).NotTo(Equal(light))
}

func TestBrowserShowsMarkupAsText(t *testing.T) {
	const markup = `</script></pre></title><!--"'><b id=planted>{{.}}&lt;<script>document.title=1</script>`
	s := ledgertest.NewScript(t, "operator"+markup)
	decoy := s.Copy(ledgertest.Created, ledger.Decoy, "name"+markup+strings.Repeat("n", 200))
	s.Annotate(decoy, "value"+markup)
	s.Add(ledger.Entry{Response: &ledger.Response{
		Request: s.Send(ledger.Request{Verb: "patch", Object: decoy, Body: "body" + markup}), Status: http.StatusBadRequest, Message: "message" + markup,
	}})
	s.Add(ledger.Entry{Remark: &ledger.Remark{Kind: ledger.Note, Text: "note" + markup}})
	s.Add(ledger.Entry{Process: &ledger.Process{Operator: "operator" + markup, Event: ledger.Exited, LogTail: "\x1b[31mlog\x1b[0m" + markup}})

	b := inBrowser(t, s.Finish())
	b.click(".object button")
	b.click("li:last-child .body summary")
	for selector, text := range map[string]string{
		"h1": "operator", "#reason": "log", ".note": "note", ".finding > summary": "name", ".effect": "message", ".body pre": "body",
		".object": "name", ".log td": "message", "#checks td": "name",
	} {
		b.Expect(b.visible(selector)).To(ContainElement(ContainSubstring(text+markup)), selector)
	}
	b.Expect(b.visible(".diff .added")).To(ContainElement(ContainSubstring("value</script></pre>")))
	b.Expect(evaluate[string](b, `document.title`)).To(ContainSubstring(markup))
	b.Expect(evaluate[int](b, `document.querySelectorAll("#planted, script").length`)).To(Equal(2))
	b.expectNoSidewaysScrolling()
}

func TestBrowserStaysLightAt100000Requests(t *testing.T) {
	dir := ledgertest.Flood(t, 100_000, 1000)
	b := inBrowser(t, dir)
	info, err := os.Stat(filepath.Join(dir, pageFile))
	b.Expect(err).To(Succeed())
	b.Expect(info.Size()).To(BeNumerically("<", 5<<20))
	b.Expect(evaluate[int](b, `document.querySelectorAll("*").length`)).To(BeNumerically("<", 30_000))
	loaded := b.busy()

	b.Expect(b.visible("#findings article > p.muted")).To(ConsistOf("800 more are not on this page."))
	b.Expect(b.visible("#write-count")).To(ConsistOf("100,000 writes to 1,000 objects"))
	b.Expect(b.visible(".object")).To(HaveLen(50))
	b.click(".more")
	b.Expect(b.visible(".object")).To(HaveLen(100))

	b.enter("#write-filter", "app-999")
	b.Expect(b.visible("#write-count")).To(ConsistOf("100 writes to 1 object"))
	b.click(".object button")
	b.click(".log .more")
	lines := b.visible(".log tbody td:first-child")
	b.Expect(lines).To(HaveLen(100))
	b.enter("#write-filter", lines[99])
	b.Expect(b.visible(".object")).To(ConsistOf(And(ContainSubstring("ns/app-999finding"), ContainSubstring("1 of 100"))))
	t.Logf("%d bytes; the page's thread worked %.2f s to load it, and %.2f s for two searches and three clicks", info.Size(), loaded, b.busy()-loaded)
}
