package report

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report/objectdiff"
)

const (
	// listedWrites bounds the table. Past it the busiest objects keep only their first and last writes.
	listedWrites = 120_000
	wordWidth    = 160
)

// writeTable is the data from which page.js shows the writes by object, a screenful at a time.
type writeTable struct {
	// Words holds each text once, and the rows refer to them by index.
	Words   []string    `json:"words"`
	Objects []objectRow `json:"objects"`
	// Writes counts all, and Unlisted those that have no row.
	Writes   int `json:"-"`
	Unlisted int `json:"-"`

	indexes map[string]int
}

// objectRow has short keys, as there may be 100,000 of it.
type objectRow struct {
	Kind    int        `json:"k"`
	Path    string     `json:"p"`
	Part    int        `json:"r"`
	Finding bool       `json:"f,omitempty"`
	Count   int        `json:"n"`
	Largest int        `json:"m"`
	Writes  []writeRow `json:"w"`
}

// writeRow is the ledger's line, milliseconds, verb, bytes, status and effect.
type writeRow [6]int

type writtenObject struct {
	name    rule.Object
	finding bool
	writes  []*history.Write
}

func tabulateWrites(h *history.History, report Report) *writeTable {
	objects := lists.First(writtenObjects(h, report), listedWrites)
	share := fairShare(objects)

	table := &writeTable{Words: []string{}, Objects: []objectRow{}, Writes: len(h.Writes), Unlisted: len(h.Writes), indexes: map[string]int{}}
	for _, object := range objects {
		row := objectRow{
			Kind: table.word(object.name.Kind), Path: objectdiff.Clip(object.writes[0].Target.Path(), 2*wordWidth),
			Part: table.word(partPlayed(object.writes[0].Target)), Finding: object.finding, Count: len(object.writes),
		}
		for i, w := range object.writes {
			if row.Largest = max(row.Largest, w.Bytes); i < (share+1)/2 || len(object.writes)-i <= share/2 {
				row.Writes = append(row.Writes, table.row(h, w))
			}
		}
		table.Objects, table.Unlisted = append(table.Objects, row), table.Unlisted-len(row.Writes)
	}
	return table
}

// writtenObjects puts those with a finding first, and then the busiest.
func writtenObjects(h *history.History, report Report) []*writtenObject {
	var objects []*writtenObject
	for target, writes := range lists.GroupBy(h.Writes, func(w *history.Write) *history.Object { return w.Target }) {
		name := rule.ObjectOf(h, target.Ref)
		objects = append(objects, &writtenObject{name: name, finding: report.charged[name], writes: writes})
	}
	rank := func(object *writtenObject) int {
		if object.finding {
			return len(h.Writes) + len(object.writes)
		}
		return len(object.writes)
	}
	slices.SortStableFunc(objects, func(a, b *writtenObject) int { return cmp.Compare(rank(b), rank(a)) })
	return objects
}

// fairShare is the most writes that each object can list, with all of them within the bound.
func fairShare(objects []*writtenObject) int {
	return sort.Search(listedWrites, func(share int) bool {
		listed := 0
		for _, object := range objects {
			listed += min(share+1, len(object.writes))
		}
		return listed > listedWrites
	})
}

func (t *writeTable) row(h *history.History, w *history.Write) writeRow {
	effect := rule.EffectOf(w)
	if w.Operator != h.Operator {
		effect += " (by " + w.Operator + ")"
	}
	verb := strings.TrimSpace(strings.ToUpper(w.Verb) + " " + w.Subresource)
	return writeRow{w.Seq, int(w.At.Milliseconds()), t.word(verb), w.Bytes, w.Response.Status, t.word(effect)}
}

func (t *writeTable) word(text string) int {
	index, known := t.indexes[text]
	if !known {
		index, t.Words = len(t.Words), append(t.Words, Printable(objectdiff.Clip(text, wordWidth)))
		t.indexes[text] = index
	}
	return index
}

// partPlayed says what an object is to the run.
func partPlayed(object *history.Object) string {
	if len(object.Related) == 0 {
		if object.Part == "" && object.Creator != "" {
			return "made by " + object.Creator
		}
		return string(object.Part)
	}
	c := cmp.Or(object.Copy, object.Related[0])
	part := string(c.Role)
	if object.Part != ledger.Self {
		part = string(cmp.Or(object.Part, ledger.Child)) + " of a " + part
	}
	if c.Check != "" {
		part += ", " + c.Check
	}
	return part
}
