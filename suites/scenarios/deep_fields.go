package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile/fields"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// maxExits bounds the run on an operator that most inputs bring down. Narrowing one exit down takes four.
const maxExits = 24

// survey tries each field of one watch.
type survey struct {
	*rounds.Stage
	// plain are two controls of the sample as it is.
	plain []*fixture.Object
	// leftOut has the names of the fields that were not tried, by the reason.
	leftOut      map[string][]string
	tried, inert []string
	// effort counts the kinds of write to children that each field's first edit drew.
	effort map[string]int
	// mustLast is how long a difference must last.
	mustLast time.Duration
	exits    int
}

// Most faults need a field that the sample does not set. The operator's own work for a new object says what an edited one should get.
func everyField(s *rounds.Stage, shared *deepWatch) {
	all := s.Watch.Fields()
	if chosen, err := deep.Parse(s.Faults.Only); err == nil {
		all = slices.DeleteFunc(all, func(field fields.Field) bool { return field.Name() != chosen.Of })
	}
	if needsSeveralControls(s); len(all) == 0 {
		s.Skip("no CRD gives a schema for the sample's spec, or that has no such field; name fields and their values under `fields`")
	}
	if !s.Watch.AnswersCreations() {
		s.Skip(s.Operator() + " does not act on a new object, so an edited one has nothing to be compared with")
	}
	takeTurn(s)
	v := &survey{Stage: s, plain: s.Create(fixture.Order{}, fixture.Order{}), leftOut: map[string][]string{}, effort: map[string]int{}}
	v.mustLast = s.Limits().Timeout
	s.Settle()
	s.Host.Progress(fmt.Sprintf("%-8s %s: %d to try", ledger.PhaseDeep, s.Check, len(all)))
	for batch := range slices.Chunk(all, atOnce) {
		v.tryAll(v.plan(batch))
	}
	v.sumUp(len(all))
	shared.heaviest = v.heaviest()
}

// takeTurn returns once the stage has the operator to itself.
func takeTurn(s *rounds.Stage) {
	s.Until(rounds.Last)
	s.Alone()
	// A StatefulSet's claims are compared, although the operator may never write one.
	s.Must(s.Factory.Observer.Track(s.Ctx, corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")))
}

func (v *survey) plan(batch []fields.Field) (series []*fieldSeries) {
	for _, field := range batch {
		var variations []fixture.Variation
		why := field.LeftOut
		if why == "" {
			var err error
			variations, why, err = v.Watch.Variations(v.Ctx, field)
			v.Must(err)
		}
		if len(variations) > 0 {
			series = append(series, &fieldSeries{field: field, variations: variations})
		} else {
			why = cmp.Or(why, "the sample needs it as it is")
			v.leftOut[why] = append(v.leftOut[why], field.Name())
		}
	}
	return series
}

// tryAll tries again what has differed, since a rest may have come early. Only what differs twice is recorded.
func (v *survey) tryAll(all []*fieldSeries) {
	began := v.Journal.Seq()
	v.tryOrHalve(began, all)
	var doubted []*fieldSeries
	for _, each := range all {
		if len(each.found) > 0 {
			doubted = append(doubted, &fieldSeries{field: each.field, variations: each.variations, firstTry: each.found})
		}
		name := each.field.Name()
		if !each.isDone && !each.isFatal {
			why := fmt.Sprintf("the operator had exited %d times, or the sample was refused", v.exits)
			v.leftOut[why] = append(v.leftOut[why], name)
			continue
		}
		if !each.hadEffect && !each.isFatal && len(each.found) == 0 {
			v.inert = append(v.inert, name)
		}
		v.tried, v.effort[name] = append(v.tried, name), each.effort
	}
	v.tryOrHalve(began, doubted)
	for _, each := range doubted {
		// A later step mostly shows the same mistake again, or else a refusal where an earlier one left something over.
		for _, alike := range lists.GroupBy(each.found, isRefusal) {
			record(v.Stage, alike[max(0, slices.IndexFunc(alike, fails))])
		}
	}
}

func fails(trial ledger.Trial) bool {
	return slices.ContainsFunc(trial.Differences, func(d ledger.Difference) bool { return d.Excuse == "" })
}

func isRefusal(trial ledger.Trial) bool { return trial.Differences[0].Op == ledger.Refused }

// tryOrHalve narrows an exit down to one field.
func (v *survey) tryOrHalve(began int, all []*fieldSeries) {
	if len(all) == 0 || v.exits == maxExits || v.Try(began, func() { v.play(all) }) {
		return
	}
	if v.exits++; len(all) == 1 {
		// That crash is known now, so the field's steps go on after it unless it comes with each start.
		all[0].isFatal = !v.Try(v.Journal.Seq(), func() { v.play(all) })
	} else {
		v.tryOrHalve(began, all[:len(all)/2])
		v.tryOrHalve(began, all[len(all)/2:])
	}
}

func (v *survey) sumUp(total int) {
	note := func(format string, args ...any) {
		v.Remark(ledger.Note, v.Watch.Spec.Kind.Kind+": "+fmt.Sprintf(format, args...))
	}
	note("tried %d of %s", len(v.tried), english.Plural(total, "field", ""))
	if len(v.inert) > 0 {
		note("changed no child: %s", firstNames(v.inert))
	}
	for _, why := range slices.Sorted(maps.Keys(v.leftOut)) {
		note("not tried, as %s: %s", why, firstNames(v.leftOut[why]))
	}
	if len(v.tried) == 0 {
		v.Remark(ledger.NotExercised, "no field could be tried")
	}
}

func firstNames(names []string) string {
	const named = 40
	if more := len(names) - named; more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:named], ", "), more)
	}
	return strings.Join(names, ", ")
}

// heaviest names the fields whose edit is the most work, and so has the most places for a fault to strike.
func (v *survey) heaviest() []string {
	const chosen, leastKinds = 2, 2
	names := slices.DeleteFunc(slices.Clone(v.tried), func(name string) bool { return v.effort[name] < leastKinds })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(v.effort[b], v.effort[a]) })
	return names[:min(len(names), chosen)]
}

// childWrites lists the operator's writes after an entry that changed one of a control's children.
func childWrites(h *history.History, control *fixture.Object, after int) []*history.Write {
	c := h.Copy(control.Token)
	return slices.DeleteFunc(h.OwnWrites(c.Writes), func(w *history.Write) bool {
		return w.Seq <= after || w.Part != "" || w.SoleCopy() != c || w.Object.IsEvent() || w.Object.IsLease() || !w.Alters()
	})
}
