// Package reads judges whether changes that do not concern the operator draw lists from it.
package reads

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Family has the checks.
var Family = rule.Family{
	Name: "reads", AddedInV2: true,
	Checks: []rule.Check{{ID: "reads/lists", Rule: listsForUnrelated, Pass: describeRounds, NotExercised: noRounds}},
}

const (
	// Rounds is how many rounds of unrelated changes must each draw a list. The runner stops after one that draws none.
	Rounds = 6
	// Lull is the time before the first round that shows what the operator lists anyway.
	Lull = time.Second
	// overUsual is how many times more lists than at its usual rate it takes.
	overUsual = 2
)

var listsOf = rule.Once(func(run *rule.Run) []*history.View { return uncached(run.Views()) })

func listsForUnrelated(run *rule.Run) (findings []rule.Finding) {
	for _, s := range seriesOf(run) {
		if len(s.rounds) < Rounds {
			continue
		}
		for _, pages := range byResource(listsOf(run)) {
			during := tallyOf(pages, s.span().holds)
			skipsRound := slices.ContainsFunc(s.rounds, func(round span) bool { return tallyOf(pages, round.holds).lists == 0 })
			if !skipsRound && float64(during.lists) > overUsual*usualRate(run, pages, s)*s.span().length().Seconds() {
				findings = append(findings, describe(run, s, pages[slices.IndexFunc(pages, s.span().holds)], during))
			}
		}
	}
	return findings
}

func byResource(pages []*history.View) (groups [][]*history.View) {
	index := map[schema.GroupResource]int{}
	for _, page := range pages {
		i, known := index[page.Object.GroupResource()]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[page.Object.GroupResource()] = i
		}
		groups[i] = append(groups[i], page)
	}
	return groups
}

// usualRate is in lists a second. A backlog shows just before the rounds, and a timer in the longest time without input.
// Of that only the second half counts, as the first may be spent on the last input.
func usualRate(run *rule.Run, pages []*history.View, s series) float64 {
	rate := func(from, to time.Duration) float64 {
		lists := tallyOf(pages, func(page *history.View) bool { return page.At >= from && page.At < to }).lists
		return float64(lists) / max(to-from, time.Millisecond).Seconds()
	}
	first := s.rounds[0].from
	var idle span
	for i, interval := range run.Intervals {
		next := span{interval.Moment, run.Last}
		if i+1 < len(run.Intervals) {
			next.to = run.Intervals[i+1].Moment
		}
		if interval.Seq >= s.span().to.Seq && next.length() > idle.length() {
			idle = next
		}
	}
	return max(rate(first.At-Lull, first.At), rate(idle.to.At-idle.length()/2, idle.to.At))
}

func describe(run *rule.Run, s series, first *history.View, during tally) rule.Finding {
	resource := first.Object.GroupResource().String()
	where := "across the cluster"
	if first.Object.Namespace != "" {
		where = "in a namespace"
	}
	return rule.Finding{
		Warning: true, Object: run.ObjectOf(s.control.Object), Fields: []string{resource},
		Message: fmt.Sprintf("%d rounds of changes to %s drew %d uncached lists of %s %s from %s, with %s B in all (the first is ledger.jsonl:%d)",
			len(s.rounds), describeKinds(s.changed(run)), during.lists, resource, where, run.Operator, humanize.Comma(int64(during.bytes)), first.Seq),
	}.At(first.Seq).About(s.control)
}

func describeKinds(kinds []string) string {
	slices.Sort(kinds)
	return "unrelated " + cmp.Or(english.OxfordWordSeries(slices.Compact(kinds), "and"), "objects")
}

func describeRounds(run *rule.Run, _ rule.Evidence) string {
	var kinds []string
	for _, s := range seriesOf(run) {
		kinds = append(kinds, s.changed(run)...)
	}
	whole := tallyOf(listsOf(run), func(*history.View) bool { return true })
	return fmt.Sprintf("its lists did not grow with changes to %s (%s of %s B in the whole run)",
		describeKinds(kinds), english.Plural(whole.lists, "uncached list", ""), humanize.Comma(int64(whole.bytes)))
}

func noRounds(run *rule.Run, _ string) []string {
	if len(seriesOf(run)) > 0 {
		return nil
	}
	return []string{"no unrelated object was changed beside a control"}
}
