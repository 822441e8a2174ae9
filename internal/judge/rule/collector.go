package rule

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Collector makes one finding of all the writes that break a rule on one object.
// The finding remembers what was said of each, so that it can be divided by cause.
type Collector struct {
	run      *Run
	findings []Finding
	parts    [][]part
	index    map[findingKey]int
}

type findingKey struct {
	check   string
	warning bool
	object  Object
}

// NewCollector returns one with no finding.
func (r *Run) NewCollector() *Collector { return &Collector{run: r, index: map[findingKey]int{}} }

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
		c.findings, c.parts = append(c.findings, finding), append(c.parts, nil)
	}
	c.findings[i].RestsOnTiming = c.findings[i].RestsOnTiming && finding.RestsOnTiming
	c.parts[i] = append(c.parts[i], partOf(finding, writes))
}

// Findings returns them in the order in which they were first added.
func (c *Collector) Findings() []Finding {
	for i, finding := range c.findings {
		var writes []*history.Write
		for _, p := range c.parts[i] {
			writes = append(writes, p.writes...)
		}
		finding.Fields = fieldsOf(c.parts[i])
		c.findings[i] = finding.With(c.run, slices.Compact(writes))
		c.findings[i].parts = c.parts[i]
	}
	return c.findings
}

func fieldsOf(parts []part) (fields []string) {
	for _, p := range parts {
		for _, field := range p.fields {
			if len(fields) < FieldsKept && !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}
