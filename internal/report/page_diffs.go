package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report/objectdiff"
)

const (
	// shownBudget bounds the bytes of diffs and bodies on a page, and comparedBudget those of the objects behind them.
	shownBudget    = 2 << 20
	comparedBudget = 16 << 20
	// markupPerLine is what a diff's line costs beside its text.
	markupPerLine = 30
	bodyWidth     = 900
)

// exhibit ties a row to the ledger's lines for its request, and for the object before and after it. 0 is no line.
type exhibit struct {
	row                    *timelineRow
	request, before, after int
}

// illustrate gives the rows their diffs and bodies.
func illustrate(sections []findingSection, h *history.History, saved *ledger.Reader) error {
	exhibits := exhibitsOf(sections, h)
	entries := map[int]ledger.Entry{}
	for _, e := range exhibits {
		entries[e.request], entries[e.before], entries[e.after] = ledger.Entry{}, ledger.Entry{}, ledger.Entry{}
	}
	delete(entries, 0)
	for _, line := range slices.Sorted(maps.Keys(entries)) {
		entry, err := saved.SkipTo(line)
		if err != nil {
			return fmt.Errorf("reading line %d of the ledger for the page: %w", line, err)
		}
		entries[line] = entry
	}

	shown, compared := 0, 0
	for _, e := range exhibits {
		if shown > shownBudget || compared > comparedBudget {
			e.row.Absence = "To keep this page small, the diff and the body are only in the ledger."
			continue
		}
		before, after := entries[e.before].Version, entries[e.after].Version
		e.row.Body = bodyOf(entries[e.request].Request)
		e.row.Diff, e.row.Absence = diffOf(before, after)
		compared += len(contentOf(before)) + len(contentOf(after))
		shown += len(e.row.Body)
		for _, line := range e.row.Diff {
			shown += len(line.Text) + markupPerLine
		}
	}
	return nil
}

// exhibitsOf takes the causes in turn, so that one with many findings cannot use up the budget of the others' first.
func exhibitsOf(sections []findingSection, h *history.History) []exhibit {
	writes, most := map[int][]*history.Write{}, 0
	for _, section := range sections {
		most = max(most, len(section.Cards))
		for _, card := range section.Cards {
			for _, row := range card.Rows {
				writes[row.Ledger] = nil
			}
		}
	}
	for _, w := range h.Writes {
		if others, wanted := writes[w.Seq]; wanted {
			writes[w.Seq] = append(others, w)
		}
	}

	var exhibits []exhibit
	for turn := range most {
		for _, section := range sections {
			if turn >= len(section.Cards) {
				continue
			}
			card := section.Cards[turn]
			for i, row := range card.Rows {
				if hits := writes[row.Ledger]; len(hits) > 0 {
					// A deletecollection is one request, and a write for each object.
					own := slices.IndexFunc(hits, func(w *history.Write) bool { return rule.ObjectOf(h, w.Target.Ref) == card.Object })
					exhibits = append(exhibits, exhibitOf(&card.Rows[i], hits[max(0, own)]))
				}
			}
		}
	}
	return exhibits
}

func exhibitOf(row *timelineRow, w *history.Write) exhibit {
	e := exhibit{row: row, request: w.Seq}
	if stored := w.Stored(); stored != nil {
		if e.after = stored.Seq; stored.Previous != nil {
			e.before = stored.Previous.Seq
		}
	} else if found := w.Found(); found != nil && w.Deletes() && w.Response.OK() {
		e.before = found.Seq
	}
	return e
}

var withholdings = map[string]string{
	ledger.WithheldSecret:  "it may hold a secret",
	ledger.WithheldSize:    "the ledger had reached its cap",
	ledger.WithheldForeign: "it belongs to a shared cluster",
}

// diffOf falls back on the changed paths, which the ledger always has.
func diffOf(before, after *ledger.Version) (lines []objectdiff.Line, absence string) {
	var changes []ledger.Change
	if after != nil {
		changes = after.Changes
	}
	for _, version := range []*ledger.Version{before, after} {
		if version != nil && len(version.Content) == 0 {
			return pathsOf(changes), "The object's content is withheld: " + withholdings[version.Withheld] + "."
		}
	}
	if lines = objectdiff.Between(contentOf(before), contentOf(after)); lines == nil && len(changes) > 0 {
		return pathsOf(changes), "The values that changed are withheld."
	}
	return lines, ""
}

func pathsOf(changes []ledger.Change) []objectdiff.Line {
	const most = 20
	var lines []objectdiff.Line
	for _, change := range lists.First(changes, most) {
		lines = append(lines, objectdiff.Line{Kind: objectdiff.Same, Text: objectdiff.Clip(string(change.Op)+" "+string(change.Path), bodyWidth)})
	}
	if len(changes) > most {
		lines = append(lines, objectdiff.Line{Kind: objectdiff.Omitted, Text: "…"})
	}
	return lines
}

func contentOf(version *ledger.Version) json.RawMessage {
	if version == nil {
		return nil
	}
	return version.Content
}

func bodyOf(request *ledger.Request) string {
	switch {
	case request == nil:
		return ""
	case request.Withheld != "":
		return "(withheld: " + withholdings[request.Withheld] + ")"
	case len(request.Binary) > 0:
		return "(not text: " + request.ContentType + ")"
	}
	return objectdiff.Clip(request.Body, bodyWidth)
}
