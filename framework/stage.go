package framework

import (
	"context"
	"runtime"

	"github.com/handsoff-e2e/handsoff/framework/writes"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Stage is a check's hold on one watch. Call its methods on the goroutine of Check.Run.
// They return no errors: if the evidence does not come or the run ends, they end that goroutine.
type Stage struct {
	runner session.Conn
}

// Objects are some of the objects that a Stage made.
type Objects struct {
	numbers []int
}

func (s *Stage) do(verb session.Verb, objects Objects) (reply session.Reply) {
	if s.runner.Encode(session.Call{Verb: verb, Objects: objects.numbers}) != nil || s.runner.Decode(&reply) != nil {
		runtime.Goexit()
	}
	return reply
}

// CreateControl makes a copy of the sample that passes the filter.
func (s *Stage) CreateControl(context.Context) Objects {
	return Objects{s.do(session.CreateControl, Objects{}).Objects}
}

// CreateDecoys makes copies of the sample that narrowly fail the filter, but for those that need a fixed name.
func (s *Stage) CreateDecoys(context.Context) Objects {
	return Objects{s.do(session.CreateDecoys, Objects{}).Objects}
}

// Edit changes the field that the watch names under `change`.
func (s *Stage) Edit(_ context.Context, objects Objects) { s.do(session.Edit, objects) }

// Delete deletes objects.
func (s *Stage) Delete(_ context.Context, objects Objects) { s.do(session.Delete, objects) }

// CatchUp is Settle between two steps, so that the operator cannot merge them.
func (s *Stage) CatchUp(ctx context.Context) { s.Settle(ctx) }

// Settle ends the check's part of a round, and returns once all is at rest.
func (s *Stage) Settle(context.Context) Outcome {
	s.do(session.Settle, Objects{})
	return Outcome{s}
}

// Outcome is a Stage at rest.
type Outcome struct {
	stage *Stage
}

// Writes returns the operator's writes so far to the objects, to their companions and
// children, and to whatever names them, such as an Event.
func (o Outcome) Writes(_ context.Context, objects Objects) (list writes.List) {
	for _, each := range o.stage.do(session.Writes, objects).Writes {
		list = append(list, writes.Write(each))
	}
	return list
}
