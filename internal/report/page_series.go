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

func editSeriesOf(h *history.History) []editSeries {
	var all []editSeries
	for _, c := range h.Copies {
		var edits []int
		end, noun := h.Last.Seq+1, "edit"
		for _, step := range c.Steps {
			switch action := step.Entry.Action; {
			case action.IsChurn():
				edits, noun = append(edits, step.Entry.Began), "round"
			case action == ledger.SeriesEdit:
				edits = append(edits, step.Entry.Began)
			case action == ledger.Measure:
				end = min(end, step.Seq)
			}
		}
		if len(edits) == 0 {
			continue
		}
		stored := chart.Chart{Title: "Stored, with its children", Step: noun, Sizes: growth.Measure(h, c, end).Stored.Sizes}
		all = append(all, editSeries{
			Check: c.Check, Control: rule.Object{Kind: h.Kind(c.Object), Namespace: c.Object.Namespace, Name: c.Object.Name},
			Edits: len(edits), Step: noun, Charts: append(requestCharts(h, c, edits, end, noun), stored),
		})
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
		key, limit, _ := size.BodyLimit(h, w)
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
