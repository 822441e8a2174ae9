package report

import (
	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/report/chart"
	"github.com/handsoff-e2e/handsoff/internal/report/objectdiff"
)

// findingSection is a cause, with a card for each of its findings.
type findingSection struct {
	judge.Cause
	Cards []findingCard
	// Unlisted counts the findings that have no card.
	Unlisted int
	Fix      string
	Rerun    string
}

type findingCard struct {
	rule.Finding
	Headline string
	Open     bool
	Rows     []timelineRow
	Chart    chart.Chart
}

// timelineRow is an event, with what the ledger shows of it.
type timelineRow struct {
	rule.Event
	// Skipped counts the writes between this one and the one before.
	Skipped int
	Diff    []objectdiff.Line
	Body    string
	// Absence says why there is no diff where one is expected.
	Absence string
}

// cardsOnAPage is shared among the causes, each of which gets at least one.
const cardsOnAPage = 2000

// findingSections shows at most so many findings of each cause.
func findingSections(report Report, most int) (sections []findingSection) {
	most = max(1, min(most, cardsOnAPage/max(1, len(report.Causes))))
	for _, cause := range lists.Where(report.Causes, report.isShown) {
		first := cause.Findings[0]
		section := findingSection{Cause: cause, Unlisted: max(0, cause.FindingCount-most), Rerun: report.rerun(first.Check, first)}
		section.Fix = fixFor(cause)
		section.Cards = lists.Map(lists.First(cause.Findings, most), cardOf)
		section.Cards[0].Open = len(sections) == 0 && !first.Warning
		sections = append(sections, section)
	}
	return sections
}

func cardOf(finding rule.Finding) findingCard {
	card := findingCard{Finding: finding, Headline: finding.Headline(), Chart: chart.Chart{Title: "The size that did not level off", Step: "round", Sizes: finding.Sizes}}
	card.Fields = rule.FieldNames(finding.Fields)
	for i, event := range finding.Timeline {
		card.Rows = append(card.Rows, timelineRow{Event: event})
		if i == rule.TimelineHead {
			card.Rows[i].Skipped = max(0, finding.Writes-len(finding.Timeline))
		}
	}
	return card
}
