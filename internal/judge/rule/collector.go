package rule

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Collector makes one finding of all the writes that break a rule on one object.
// The finding remembers what was said of each, so that it can be divided by cause.
type Collector struct {
	run      *Run
	findings []Finding
	index    map[findingKey]int
}

type findingKey struct {
	check   string
	warning bool
	object  Object
}

// NewCollector returns one with no finding.
func (r *Run) NewCollector() *Collector { return &Collector{run: r, index: map[findingKey]int{}} }

// AddChanges is Add for a finding on all the fields that the write changed.
func (c *Collector) AddChanges(w *history.Write, finding Finding) {
	finding.Fields = FieldsOf(w)
	c.Add(w, finding)
}

// Add files a write under a finding on its target. The first finding for an object gives the wording.
func (c *Collector) Add(w *history.Write, finding Finding) {
	finding.Object = c.run.ObjectOf(w.Target.Ref)
	c.AddAll([]*history.Write{w}, finding)
}

// AddAll is Add for a finding that names its own object.
func (c *Collector) AddAll(writes []*history.Write, finding Finding) {
	key := findingKey{finding.Check, finding.Warning, finding.Object}
	i, known := c.index[key]
	if !known {
		i = len(c.findings)
		c.index[key] = i
		c.findings = append(c.findings, finding)
	}
	c.findings[i].RestsOnTiming = c.findings[i].RestsOnTiming && finding.RestsOnTiming
	c.findings[i].parts = append(c.findings[i].parts, partOf(finding, writes))
}

// Findings returns them in the order in which they were first added.
func (c *Collector) Findings() []Finding {
	return lists.Map(c.findings, func(finding Finding) Finding {
		finding.Fields = fieldsOf(finding.parts)
		return finding.shownBy(c.run, slices.Compact(finding.AllWrites()))
	})
}

func fieldsOf(parts []part) (fields []string) {
	for _, p := range parts {
		fields = lists.First(lists.AppendNew(fields, p.fields...), FieldsKept)
	}
	return fields
}
