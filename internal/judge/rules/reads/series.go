package reads

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// series is the rounds of unrelated changes beside one control. No check acts meanwhile.
type series struct {
	control *history.Copy
	rounds  []span
}

type span struct{ from, to history.Moment }

func (s span) holds(view *history.View) bool { return view.Seq > s.from.Seq && view.Seq < s.to.Seq }

func (s span) length() time.Duration { return s.to.At - s.from.At }

func (s series) span() span { return span{s.rounds[0].from, s.rounds[len(s.rounds)-1].to} }

// seriesOf ends each round where the next one begins, or else the next phase.
var seriesOf = rule.Once(func(run *rule.Run) (all []series) {
	ends := []history.Moment{run.Last}
	for _, phase := range run.Phases {
		ends = append(ends, phase.Moment)
	}
	for _, c := range run.Copies {
		s := series{control: c}
		for _, step := range c.Steps {
			if step.Entry.Action == ledger.Unrelated {
				s.rounds, ends = append(s.rounds, span{step.Moment, run.Last}), append(ends, step.Moment)
			}
		}
		if len(s.rounds) > 0 {
			all = append(all, s)
		}
	}
	for _, s := range all {
		for i := range s.rounds {
			for _, end := range ends {
				if round := &s.rounds[i]; end.Seq > round.from.Seq && end.Seq < round.to.Seq {
					round.to = end
				}
			}
		}
	}
	return all
})

// changed names the resources of the unrelated objects.
func (s series) changed(run *rule.Run) (resources []string) {
	isChanged := func(object *history.Object) bool {
		return object.Part == ledger.Bystander && slices.ContainsFunc(object.Steps, func(step history.Stamped[ledger.Step]) bool {
			return step.Entry.Action == ledger.Edit && step.Seq > s.span().from.Seq && step.Seq < s.span().to.Seq
		})
	}
	for _, use := range run.Uses {
		if use.Verb == "watch" && slices.ContainsFunc(run.Resource(use.GroupResource()).Objects, isChanged) {
			resources = append(resources, use.GroupResource().String())
		}
	}
	return resources
}
