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
	client session.Client
	job    int64
}

// Objects are some of the objects that a Stage made.
type Objects struct {
	numbers []int
}

func (s *Stage) do(ctx context.Context, verb session.Verb, objects Objects) session.Reply {
	reply := s.client.Do(ctx, session.Call{Job: s.job, Verb: verb, Objects: objects.numbers})
	if reply.Over {
		runtime.Goexit()
	}
	return reply
}

// CreateControl makes a copy of the sample that passes the filter.
func (s *Stage) CreateControl(ctx context.Context) Objects {
	return Objects{s.do(ctx, session.CreateControl, Objects{}).Objects}
}

// CreateDecoys makes copies of the sample that narrowly fail the filter, but for those that need a fixed name.
func (s *Stage) CreateDecoys(ctx context.Context) Objects {
	return Objects{s.do(ctx, session.CreateDecoys, Objects{}).Objects}
}

// Edit changes the field that the watch names under `change`.
func (s *Stage) Edit(ctx context.Context, objects Objects) { s.do(ctx, session.Edit, objects) }

// Delete deletes objects.
func (s *Stage) Delete(ctx context.Context, objects Objects) { s.do(ctx, session.Delete, objects) }

// CatchUp is Settle between two steps, so that the operator cannot merge them.
func (s *Stage) CatchUp(ctx context.Context) { s.Settle(ctx) }

// Settle ends the check's part of a round, and returns once all is at rest.
func (s *Stage) Settle(ctx context.Context) Outcome {
	s.do(ctx, session.Settle, Objects{})
	return Outcome{s}
}

// Outcome is a Stage at rest.
type Outcome struct {
	stage *Stage
}

// Writes returns the operator's writes so far to the objects, to their companions and
// children, and to whatever names them, such as an Event.
func (o Outcome) Writes(ctx context.Context, objects Objects) (list writes.List) {
	for _, each := range o.stage.do(ctx, session.Writes, objects).Writes {
		list = append(list, writes.Write(each))
	}
	return list
}
