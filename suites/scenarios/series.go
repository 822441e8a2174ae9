package scenarios

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/timestamps"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/growth"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

// furtherEdits is how long a series that is still rising goes on, so that a history with a cap of 100 levels off.
const furtherEdits = 100

// series is a control that gets the same kind of step again and again.
type series struct {
	*rounds.Stage
	control *fixture.Object
	// step takes one and settles. It is given their count, and reports whether the series can go on.
	step  func(n int) (goesOn bool)
	steps int
}

// runSeries repeats a step until the sizes are level, or known to grow.
func runSeries(s *rounds.Stage, control *fixture.Object, step func(n int) (goesOn bool)) {
	e, began := &series{Stage: s, control: control, step: step}, s.Journal.Now()
	goesOn := e.repeat(s.Limits().Edits)
	for bound := e.steps + furtherEdits; goesOn && e.steps < bound && e.growth().Rising(); {
		goesOn = e.stretch()
	}
	if piled := e.growth().Piled(); goesOn && piled > 0 {
		s.KeepUntil(rounds.AfterWindow)
		// What has a date may expire later than that, and an operator that has begun to prune gets the time to finish.
		if e.growth().Piled() < piled || e.isDated() {
			isPruned := func(h *history.History) bool { return e.measure(h).Piled() == 0 }
			s.Await("what has piled up to be pruned", began+s.Limits().Timeout-s.Journal.Now(), isPruned)
		}
		// It may prune only when it writes.
		goesOn = !e.growth().Rising() || e.stretch()
	}
	if goesOn {
		s.Factory.Mark(ledger.Measure, control)
	}
}

// stretch goes on alone if an object that copies share is written, so that the harness adds nothing else to that.
func (e *series) stretch() (goesOn bool) {
	if slices.ContainsFunc(e.growth().Trends, func(t growth.Trend) bool { return t.Shared }) {
		e.Alone()
	}
	return e.repeat(growth.Stretch)
}

// repeat ends early once a write is refused for its size, after which nothing can grow.
func (e *series) repeat(times int) (goesOn bool) {
	for range times {
		if e.steps++; !e.step(e.steps) {
			return false
		}
		switch writer := e.refusedForSize(); writer {
		case "":
			continue
		case e.Operator():
			e.Factory.Mark(ledger.Measure, e.control)
		default:
			e.Remark(ledger.NotExercised, "the control is so large that "+writer+"'s writes to it are refused")
		}
		return false
	}
	return true
}

// refusedForSize names the operator or the neighbour whose write was too large, or returns "".
func (e *series) refusedForSize() string {
	return rounds.Read(e.Stage, func(h *history.History) (writer string) {
		for _, w := range h.Copy(e.control.Token).Writes {
			if w.Response.TooLarge && writer != h.Operator {
				writer = w.Operator
			}
		}
		return writer
	})
}

func (e *series) measure(h *history.History) growth.Growth {
	return growth.Measure(h, h.Copy(e.control.Token), h.Last.Seq+1)
}

func (e *series) growth() growth.Growth { return rounds.Read(e.Stage, e.measure) }

// isDated reports whether what has grown holds a timestamp for every other step or more. Each object has one.
func (e *series) isDated() bool {
	grown, dates := map[ledger.Ref]bool{}, 0
	measured := e.growth()
	for _, trend := range measured.Trends {
		for _, w := range trend.Writes {
			grown[w.Target.Ref] = grown[w.Target.Ref] || measured.KeptRising(trend)
		}
	}
	for ref := range grown {
		if stored := e.Factory.Observer.Stored(ref); stored != nil && grown[ref] {
			stored.SetManagedFields(nil)
			text, _ := json.Marshal(stored.Object) // It came from JSON.
			dates += strings.Count(timestamps.Mask(string(text)), timestamps.Word)
		}
	}
	return dates > e.steps/2
}

// answersAfter lists the operator's writes for a control after an entry.
func answersAfter(s *rounds.Stage, control *fixture.Object, seq int) []*history.Write {
	return rounds.Read(s, func(h *history.History) []*history.Write { return evidence.Responses(h, h.Copy(control.Token), seq) })
}
