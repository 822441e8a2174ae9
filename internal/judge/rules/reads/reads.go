// Package reads judges whether changes that do not concern the operator draw lists from it.
package reads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Family has the checks.
var Family = rule.Family{
	Name:   "reads",
	Checks: []rule.Check{{ID: "reads/lists", Rule: listsForUnrelated, Pass: describeRounds, NotExercised: noRounds, NeedsRounds: true}},
}

// overUsual is how many times more lists than in the first window it takes.
const overUsual = 2

var listsOf = rule.Once(func(run *rule.Run) []*history.View { return uncached(run.Views()) })

// series is the rounds of unrelated changes beside one control, in which no other scenario acts.
type series struct {
	control *history.Copy
	rounds  []*history.Round
}

func seriesOf(run *rule.Run) (all []series) {
	for _, c := range run.Copies {
		s := series{control: c}
		for _, step := range c.StepsOf(ledger.Unrelated) {
			if round := run.RoundOf(step.Seq); round.Ended.Seq > 0 {
				s.rounds = append(s.rounds, round)
			}
		}
		if len(s.rounds) > 0 {
			all = append(all, s)
		}
	}
	return all
}

// changed names the resources of the unrelated objects.
func (s series) changed() (resources []string) {
	for _, step := range s.rounds[0].Steps {
		if step.Entry.Action == ledger.Edit {
			resources = append(resources, step.Entry.Object.GroupResource().String())
		}
	}
	return resources
}

func listsForUnrelated(run *rule.Run) (findings []rule.Finding) {
	window := slices.IndexFunc(run.Rounds, func(round *history.Round) bool { return round.Window })
	for _, s := range seriesOf(run) {
		if len(s.rounds) < ledger.UnrelatedRounds || window < 0 {
			continue
		}
		for _, pages := range lists.GroupBy(listsOf(run), func(page *history.View) ledger.Ref { return page.Object.Collection() }) {
			skipsRound := slices.ContainsFunc(s.rounds, func(round *history.Round) bool { return len(within(pages, round)) == 0 })
			if !skipsRound && rate(pages, s.rounds...) > overUsual*rate(pages, run.Rounds[window]) {
				findings = append(findings, describe(run, s, within(pages, s.rounds...)))
			}
		}
	}
	return findings
}

func within(pages []*history.View, rounds ...*history.Round) []*history.View {
	return lists.Where(pages, func(page *history.View) bool {
		return slices.ContainsFunc(rounds, func(round *history.Round) bool { return round.Holds(page.Seq) })
	})
}

// rate is in lists a second, over rounds that follow each other.
func rate(pages []*history.View, rounds ...*history.Round) float64 {
	return float64(tallyOf(within(pages, rounds...)).lists) / (rounds[len(rounds)-1].Ended.At - rounds[0].Began.At).Seconds()
}

func describe(run *rule.Run, s series, pages []*history.View) rule.Finding {
	first, during := pages[0], tallyOf(pages)
	resource := first.Object.GroupResource().String()
	where := "across the cluster"
	if first.Object.Namespace != "" {
		where = "in a namespace"
	}
	return rule.Finding{
		Warning: true, Object: run.ObjectOf(s.control.Object), Fields: []string{resource},
		Message: fmt.Sprintf("%d rounds of changes to %s drew %d uncached lists of %s %s from %s, with %s B in all (the first is ledger.jsonl:%d)",
			len(s.rounds), describeKinds(s.changed()), during.lists, resource, where, run.Operator, humanize.Comma(int64(during.bytes)), first.Seq),
	}.At(first.Seq).About(s.control)
}

func describeKinds(kinds []string) string {
	return "unrelated " + cmp.Or(english.OxfordWordSeries(lists.SortedSet(kinds), "and"), "objects")
}

func describeRounds(run *rule.Run, _ rule.Evidence) string {
	var kinds []string
	for _, s := range seriesOf(run) {
		kinds = append(kinds, s.changed()...)
	}
	whole := tallyOf(listsOf(run))
	return fmt.Sprintf("its lists did not grow with changes to %s (%s of %s B in the whole run)",
		describeKinds(kinds), english.Plural(whole.lists, "uncached list", ""), humanize.Comma(int64(whole.bytes)))
}

func noRounds(run *rule.Run, _ string) []string {
	if len(seriesOf(run)) > 0 {
		return nil
	}
	return []string{"no unrelated object was changed beside a control"}
}
