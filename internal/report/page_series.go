package report

import (
	"cmp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/size"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/growth"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report/chart"
)

// editSeries is a control that was edited again and again.
type editSeries struct {
	Check   string
	Control rule.Object
	Edits   int
	// Step is what each of them is called.
	Step   string
	Charts []chart.Chart
}

func editSeriesOf(h *history.History) (all []editSeries) {
	for _, c := range h.Copies {
		end, noun := h.Last.Seq+1, "edit"
		if measure, ended := c.Step(ledger.Measure); ended {
			end = measure.Seq
		}
		series := growth.Measure(h, c, end)
		if series.Edits == 0 {
			continue
		}
		if series.Round.IsChurn() {
			noun = "round"
		}
		stored := chart.Chart{Title: "Stored, with its children", Step: noun, Sizes: series.Stored.Sizes}
		charts := append(requestCharts(h, c, series.Began, end, noun), stored)
		all = append(all, editSeries{Check: c.Check, Control: rule.ObjectOf(h, c.Object), Edits: series.Edits, Step: noun, Charts: charts})
	}
	return all
}

// requestCharts gives each limit that applies a chart of its own. edits holds the entry after which each was sent.
func requestCharts(h *history.History, c *history.Copy, edits []int, end int, noun string) []chart.Chart {
	var charts []chart.Chart
	for _, w := range c.Writes {
		next, _ := slices.BinarySearch(edits, w.Seq)
		if next == 0 || w.Seq >= end || w.Operator != h.Operator || w.Deletes() || !slices.Contains(w.Related, c) {
			continue
		}
		key, limit, _ := size.BodyLimit(h, w, w.Verb)
		i := slices.IndexFunc(charts, func(each chart.Chart) bool { return each.LimitKey == key && each.Limit == limit })
		if i < 0 {
			title := "Largest create, update or apply"
			if w.Verb == "patch" {
				title = "Largest patch"
			}
			i, charts = len(charts), append(charts, chart.Chart{Title: title, Step: noun, Sizes: make([]int, len(edits)), Limit: limit, LimitKey: key})
		}
		charts[i].Sizes[next-1] = max(charts[i].Sizes[next-1], w.Bytes)
	}
	slices.SortStableFunc(charts, func(a, b chart.Chart) int { return cmp.Compare(a.LimitKey, b.LimitKey) })
	return charts
}
