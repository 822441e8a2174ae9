package ledger_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

// readAll also returns what ended the reading.
func readAll(text string) (entries []ledger.Entry, end error) {
	for reader := ledgertest.Reader(text); ; {
		entry, err := reader.Next()
		if err != nil {
			return entries, err
		}
		entries = append(entries, entry)
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	g := NewWithT(t)
	entries, end := readAll(ledgertest.Format1(t))
	g.Expect(end).To(Equal(io.EOF))
	g.Expect(entries).To(HaveLen(661))

	var rewritten strings.Builder
	writer := ledger.NewWriter(&rewritten, &redact.Secrets{})
	for _, entry := range entries {
		g.Expect(writer.Write(entry)).To(Succeed())
	}
	again, _ := readAll(rewritten.String())
	g.Expect(again).To(Equal(entries))
}

func TestALedgerThatAnEditorSavedStillOpens(t *testing.T) {
	text := ledgertest.Format1(t)
	want, _ := readAll(text)
	for name, saved := range map[string]string{
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "BOM": "\ufeff" + text, "no last line break": strings.TrimSpace(text),
	} {
		t.Run(name, func(t *testing.T) {
			entries, end := readAll(saved)
			NewWithT(t).Expect(end).To(Equal(io.EOF))
			NewWithT(t).Expect(entries).To(Equal(want))
		})
	}
}

func TestALedgerCutWithinALineGivesTheLinesBefore(t *testing.T) {
	g, lines := NewWithT(t), strings.SplitAfter(ledgertest.Format1(t), "\n")
	whole, last := strings.Join(lines[:3], ""), lines[68]
	for _, rest := range []string{"\x00\x00\x00\x00", " "} {
		entries, end := readAll(whole + rest)
		g.Expect(end).To(MatchError(ledger.ErrTorn))
		g.Expect(entries).To(HaveLen(3))
	}
	for length := 1; length < len(last)-1; length++ {
		_, end := readAll(whole + last[:length])
		g.Expect(end).To(MatchError(ledger.ErrTorn), last[:length])
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	text := ledgertest.Format1(t)
	lines := strings.SplitAfter(text, "\n")
	// Line 69 is the operator's first write.
	at69 := func(line string) string {
		return strings.Join(slices.Concat(lines[:68], []string{line}, lines[69:]), "")
	}
	for name, c := range map[string]struct{ text, want string }{
		"nothing":          {"", "ledger.jsonl: the ledger is empty"},
		"another file":     {"kind: Profile\n", "ledger.jsonl:1: this is not a handsoff ledger"},
		"half a header":    {text[:100], "ledger.jsonl:1: this is not a handsoff ledger"},
		"no header":        {strings.Join(lines[1:], ""), "ledger.jsonl:1: this is not a handsoff ledger"},
		"a newer format":   {`{"header":{"format":3,"policy":7}}` + "\n", "ledger.jsonl:1: the ledger has format 3, and this handsoff reads up to format 2"},
		"a newer kind":     {at69(`{"seq":69,"omen":{}}` + "\n"), `ledger.jsonl:69: unknown field "omen": a newer handsoff wrote this ledger`},
		"a garbled key":    {at69(strings.Replace(lines[68], `"write"`, `"wrote"`, 1)), `ledger.jsonl:69: unknown field "wrote"`},
		"a line removed":   {at69(""), "ledger.jsonl:69: the ledger is damaged: this is entry 70"},
		"a line doubled":   {at69(lines[68] + lines[68]), "ledger.jsonl:70: the ledger is damaged: this is entry 69"},
		"half a line":      {at69(lines[68][:80] + "\n"), "ledger.jsonl:69: the ledger is damaged"},
		"an empty line":    {at69("\n"), "ledger.jsonl:69: the ledger is damaged: this line is empty"},
		"two lines in one": {at69(strings.TrimSpace(lines[68])), "ledger.jsonl:69: the ledger is damaged: text follows the entry"},
		"a wrong type":     {at69(`{"seq":69,"request":{"bytes":"many"}}` + "\n"), "ledger.jsonl:69: the ledger is damaged: json: cannot unmarshal string"},
		"no kind":          {at69(`{"seq":69}` + "\n"), "ledger.jsonl:69: the ledger is damaged: an entry has one kind, and this has 0"},
		"two kinds":        {at69(`{"seq":69,"phase":{},"request":{}}` + "\n"), "ledger.jsonl:69: the ledger is damaged: an entry has one kind, and this has 2"},
		"a second header":  {at69(`{"seq":69,"header":{}}` + "\n"), "ledger.jsonl:69: the ledger is damaged: a second header"},
		"an early answer":  {at69(`{"seq":69,"response":{"request":70}}` + "\n"), "ledger.jsonl:69: the ledger is damaged: it answers line 70"},
		"an unknown watch": {at69(`{"seq":69,"version":{"matches":[1]}}` + "\n"), "ledger.jsonl:69: the ledger is damaged: it names watch 1"},
		"two runs":         {text + text, "ledger.jsonl:662: the ledger is damaged: this is entry 1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, end := readAll(c.text)
			NewWithT(t).Expect(end).To(MatchError(HavePrefix(c.want)))
		})
	}
}

func TestSkipToReachesALine(t *testing.T) {
	g, reader := NewWithT(t), ledgertest.Reader(ledgertest.Format1(t))
	g.Expect(reader.SkipTo(69)).To(HaveField("Request.Object.Resource", "namespaces"))
	g.Expect(reader.Next()).To(HaveField("Seq", 70))
	_, err := reader.SkipTo(662)
	g.Expect(err).To(Equal(io.EOF))
}

func FuzzReader(f *testing.F) {
	lines := strings.SplitAfter(ledgertest.Format1(f), "\n")
	f.Add(strings.Join(lines[:4], ""))
	for _, line := range lines[60:80] {
		_, rest, _ := strings.Cut(line, ",")
		f.Add(lines[0] + `{"seq":2,` + rest)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, end := readAll(text)
		if errors.Is(end, io.EOF) {
			NewWithT(t).Expect(entries).To(HaveLen(len(slices.Collect(strings.Lines(text)))), "no line is passed over")
		} else if !errors.Is(end, ledger.ErrTorn) {
			NewWithT(t).Expect(end).To(MatchError(HavePrefix("ledger.jsonl:")))
		}
	})
}
