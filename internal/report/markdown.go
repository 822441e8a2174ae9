package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/report/objectdiff"
)

// These keep the summary under the 1 MiB above which GitHub drops it.
const (
	markdownRows  = 100
	markdownLine  = 1000
	markdownBlock = 8000
)

// markdown writes a job summary for GitHub.
type markdown struct {
	Report
	out strings.Builder
}

func (r Report) markdown() []byte {
	m := &markdown{Report: r}
	m.printf("## handsoff: %s for %s\n\n", upper(m.Verdict), inline(m.Operator))
	m.printf("%s\n\n", inline(strings.TrimSuffix(fmt.Sprintf("%s; %.0f s; %s", m.describeTally(), m.Seconds, m.Cluster), "; ")))
	m.list(m.ReachLines())
	if m.Reason != "" {
		m.printf("### No verdict\n\n%s", fenced(m.Reason))
	}
	m.failures()
	m.otherCauses()
	m.list(m.StaleLines())
	m.comparison()
	m.checks()
	return []byte(m.out.String())
}

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(&m.out, format, args...) }

func (m *markdown) list(lines []Line) {
	for _, each := range lists.First(lines, markdownRows) {
		m.printf("- **%s:** %s\n", each.Label, inline(each.Text))
	}
	if len(lines) > 0 {
		m.printf("\n")
	}
}

// table takes its heads as the first row.
func (m *markdown) table(rows [][]string) {
	for i, cells := range lists.First(rows, 1+markdownRows) {
		for _, cell := range cells {
			m.printf("| %s ", inline(cell))
		}
		m.printf("|\n")
		if i == 0 {
			m.printf("%s|\n", strings.Repeat("| --- ", len(cells)))
		}
	}
	if more := len(rows) - 1 - markdownRows; more > 0 {
		m.printf("\n%s in `%s`.\n", english.Plural(more, "more is", "more are"), jsonFile)
	}
	m.printf("\n")
}

func (m *markdown) failures() {
	for _, cause := range lists.First(m.causesWith(judge.Fail), failuresShown) {
		m.printf("### FAIL %s\n\n%s", inline(cause.Says), fenced(m.showCause(cause)))
	}
	for _, check := range m.OwnFailures() {
		m.printf("### FAIL %s\n\n%s", inline(check.ID), fenced(check.Summary))
	}
}

func (m *markdown) otherCauses() {
	rows := [][]string{{"verdict", "cause", "what it does", "checks"}}
	for i, cause := range m.Causes {
		if m.isShown(cause) && (cause.Verdict != judge.Fail || i >= failuresShown) {
			rows = append(rows, []string{string(cause.Verdict), cause.ID, withReasons(cause), strings.Join(cause.Checks, ", ")})
		}
	}
	if len(rows) > 1 {
		m.table(rows)
	}
}

func (m *markdown) comparison() {
	if m.Baseline == nil {
		return
	}
	rows := [][]string{{"", "this run", m.Baseline.File}}
	for _, each := range m.Figures() {
		rows = append(rows, []string{each.Name, each.Now, each.Was})
	}
	m.table(rows)
}

func (m *markdown) checks() {
	rows := [][]string{{"verdict", "check", "evidence"}}
	for _, result := range m.Results() {
		if result.Summary != ledger.NotSelected {
			rows = append(rows, []string{string(result.Verdict), result.ID, result.Summary})
		}
	}
	m.printf("<details><summary>Each check</summary>\n\n")
	m.table(rows)
	m.list(lists.Map(m.Notes, func(note string) Line { return Line{"note", note} }))
	m.printf("</details>\n")
}

// inline keeps text from users and operators as text, on one line.
func inline(text string) string {
	text = strings.Join(strings.Fields(Printable(objectdiff.Clip(text, markdownLine))), " ")
	var escaped strings.Builder
	for i, char := range text {
		if isMarkup(text[:i], char, text[i+utf8.RuneLen(char):]) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(char)
	}
	return escaped.String()
}

// isMarkup is true of what could start a tag, a link, an entity, emphasis, a cell, a formula, a mention or an emoji.
func isMarkup(before string, char rune, after string) bool {
	switch char {
	case ':':
		return !strings.HasPrefix(after, " ")
	case '.':
		return strings.HasSuffix(before, "www")
	}
	return strings.ContainsRune("\\`*_[]<>|~&$#!@", char)
}

// fenced gives a block whose fence is longer than any run of backticks in it.
func fenced(text string) string {
	text, fence := strings.TrimSpace(Printable(objectdiff.Clip(text, markdownBlock))), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "text\n" + text + "\n" + fence + "\n\n"
}
