package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"plain":  Printable,
	"upper":  upper,
	"bytes":  formatBytes,
	"number": func(count int) string { return humanize.Comma(int64(count)) },
	"plural": func(count int, noun string) string { return english.Plural(count, noun, "") },
	"style":  func() template.CSS { return template.CSS(pageStyle) },
	"script": func() template.JS { return template.JS(pageScript) },
	// Should any text ever get through as markup, the browser still runs and fetches nothing.
	"securityPolicy": func() string {
		return fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s",
			hashSource(pageStyle), hashSource(pageScript))
	},
	"version": Version,
}).Parse(pageSource))

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// page is the content of report.html.
type page struct {
	Report
	Sections []findingSection
	// These are absent from the brief page.
	Series []editSeries
	Table  *writeTable
}

// briefFindings is how many findings of each cause the brief page shows.
const briefFindings = 5

// briefPage takes the same short time however long the ledger is.
func briefPage(report Report) ([]byte, error) {
	return page{Report: report, Sections: findingSections(report, briefFindings)}.render()
}

// fullPage takes the content of objects and bodies from the saved ledger alone, where it is masked.
func fullPage(report Report, h *history.History, saved *ledger.Reader) ([]byte, error) {
	p := page{Report: report, Sections: findingSections(report, findingsKept)}
	p.Series, p.Table = editSeriesOf(h), tabulateWrites(h, report)
	if err := illustrate(p.Sections, h, saved); err != nil {
		return nil, err
	}
	return p.render()
}

// render masks all that the page shows, wherever that came from.
func (p page) render() ([]byte, error) {
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, masked(p, p.secrets))
	return out.Bytes(), err
}

// CauseOf returns the id of a check's worst cause, or "".
func (p page) CauseOf(check string) string {
	section, _ := lists.Find(p.Sections, func(section findingSection) bool { return slices.Contains(section.Checks, check) })
	return section.ID
}
