package report

import (
	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/report/chart"
	"github.com/handsoff-e2e/handsoff/framework/internal/report/objectdiff"
)

// findingSection is a check that failed or has warnings.
type findingSection struct {
	Check
	Cards []findingCard
	// Unlisted counts the findings that have no card.
	Unlisted int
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

// findingSections puts failures first, and shows at most so many findings and as many warnings of each check.
func findingSections(report Report, most int) []findingSection {
	var failed, warned []findingSection
	for _, check := range report.Checks {
		section := findingSection{Check: check, Unlisted: max(0, check.FindingCount-most) + max(0, len(check.Warnings)-most)}
		for _, finding := range check.Findings[:min(most, len(check.Findings))] {
			section.Cards = append(section.Cards, cardOf(finding))
		}
		for _, warning := range check.Warnings[:min(most, len(check.Warnings))] {
			section.Cards = append(section.Cards, cardOf(warning))
		}
		if len(section.Cards) > 0 {
			section.Rerun = report.rerun(check)
		}
		if check.Verdict == judge.Fail {
			failed = append(failed, section)
		} else if len(section.Cards) > 0 {
			warned = append(warned, section)
		}
	}
	sections := append(failed, warned...)
	if len(sections) > 0 && len(sections[0].Cards) > 0 {
		sections[0].Cards[0].Open = true
	}
	return sections
}

func cardOf(finding rule.Finding) findingCard {
	card := findingCard{Finding: finding, Headline: finding.Headline(), Chart: chart.Chart{Title: "The size that did not level off", Step: "round", Sizes: finding.Sizes}}
	for i, event := range finding.Timeline {
		card.Rows = append(card.Rows, timelineRow{Event: event})
		if i == rule.TimelineHead {
			card.Rows[i].Skipped = max(0, finding.Writes-len(finding.Timeline))
		}
	}
	return card
}
