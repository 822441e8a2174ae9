package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"sync"
	"sync/atomic"

	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report/writeview"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
	"github.com/handsoff-e2e/handsoff/suites/scenarios"
)

// ownChecks runs the checks that a user has written. Their code is in the suite's process, which sends each of their steps here.
type ownChecks struct {
	// jobs has those that the suite's process is to start.
	jobs chan session.Job
	// running maps the ID of each Job to its *ownStage.
	running sync.Map
	count   atomic.Int64
}

// ownStage carries the calls for one Job to its scenario's goroutine.
type ownStage struct {
	calls   chan session.Call
	replies chan session.Reply
	ended   chan struct{}
}

func (o *ownChecks) serve(listener net.Listener, abort context.CancelCauseFunc) {
	server := rpc.NewServer()
	connection, err := listener.Accept()
	if err = cmp.Or(err, server.RegisterName(session.Service, o)); err != nil {
		abort(err)
		return
	}
	server.ServeConn(connection)
}

// Next waits for a check to start.
func (o *ownChecks) Next(_ rpccall.None, job *session.Job) error {
	*job = <-o.jobs
	return nil
}

// Do returns once the step is taken, or the scenario is over.
func (o *ownChecks) Do(call session.Call, reply *session.Reply) error {
	*reply = session.Reply{Over: true}
	found, _ := o.running.Load(call.Job)
	if stage, runs := found.(*ownStage); runs {
		select {
		case stage.calls <- call:
		case <-stage.ended:
		}
		select {
		case *reply = <-stage.replies:
		case <-stage.ended:
		}
	}
	return nil
}

// run is the scenario of each such check.
func (o *ownChecks) run(s *rounds.Stage) {
	if len(s.Profile.Watches) > 1 {
		// Its function may keep state from one watch to the next.
		s.Alone()
	}
	job := session.Job{ID: o.count.Add(1), Check: s.Check}
	stage := &ownStage{calls: make(chan session.Call), replies: make(chan session.Reply), ended: make(chan struct{})}
	o.running.Store(job.ID, stage)
	defer close(stage.ended)
	select {
	case o.jobs <- job:
	case <-s.Ctx.Done():
	}
	for settled := false; ; {
		var call session.Call
		select {
		case call = <-stage.calls:
		case <-s.Ctx.Done():
			s.Must(context.Cause(s.Ctx))
		}
		if call.Verb == session.End {
			endOwnCheck(s, call, settled)
			return
		}
		settled = settled || call.Verb == session.Settle
		stage.replies <- takeStep(s, call)
	}
}

func endOwnCheck(s *rounds.Stage, call session.Call, settled bool) {
	if call.Crash != "" {
		s.Must(errors.New(call.Crash))
	}
	if call.Failure != "" {
		s.Remark(ledger.Failed, call.Failure)
	}
	if !settled {
		s.GiveUp("its spec gathered no evidence")
	}
	// handsoff's rules judge its objects through the windows and the restart.
	s.KeepUntil(rounds.Ending)
}

func takeStep(s *rounds.Stage, call session.Call) (reply session.Reply) {
	var given []*fixture.Object
	for _, number := range call.Objects {
		if number >= len(s.Objects) {
			s.Must(fmt.Errorf("object %d belongs to another stage", number))
		}
		given = append(given, s.Objects[number])
	}
	made := len(s.Objects)
	switch call.Verb {
	case session.CreateControl:
		s.CreateControl(fixture.Order{})
	case session.CreateDecoys:
		scenarios.CreateLastingDecoys(s)
	case session.Edit:
		s.Edit(given...)
	case session.Delete:
		s.Delete(given...)
	case session.Settle:
		s.Settle()
	case session.Writes:
		var subjects []writeview.Subject
		for _, object := range given {
			subjects = append(subjects, writeview.Subject{Ref: object.Ref, Token: object.Token})
		}
		reply.Writes = history.Review(s.Journal, func(h *history.History) []writeview.Write { return writeview.For(h, subjects) })
	}
	for ; made < len(s.Objects); made++ {
		reply.Objects = append(reply.Objects, made)
	}
	return reply
}
