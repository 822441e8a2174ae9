package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"sync"

	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report/writeview"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// service answers one spec process. session.Client documents its methods.
type service struct {
	ctx       context.Context
	abort     context.CancelCauseFunc
	journal   *history.Journal
	planner   *planner
	stages    *stages
	publisher *publisher
	reached   milestones
	// unfinished holds the checks whose specs have begun and not ended.
	unfinished sync.Map
}

func (r *run) serve(listener net.Listener) {
	for {
		connection, err := listener.Accept()
		if err != nil {
			r.abort(err)
			return
		}
		s := &service{
			ctx: r.ctx, abort: r.abort, journal: r.journal,
			planner: r.planner, stages: r.stages, publisher: r.publisher, reached: r.reached,
		}
		server := rpc.NewServer()
		if err := server.RegisterName(session.Service, s); err != nil {
			r.abort(err)
		}
		go server.ServeConn(watchedConnection{connection, s.hungUp})
	}
}

// watchedConnection reports a hang-up at once. rpc would first wait for the calls in progress.
type watchedConnection struct {
	net.Conn
	hungUp func()
}

func (c watchedConnection) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil {
		c.hungUp()
	}
	return n, err
}

func (s *service) hungUp() {
	for check := range s.unfinished.Range {
		s.abort(fmt.Errorf("the process that ran %s ended before its spec did", check))
	}
}

func (s *service) Plan(plan session.Plan, stages *[]session.StageID) error {
	if err := awaitEvent(s.ctx, s.reached.prepared); err != nil {
		return err
	}
	*stages = s.planner.plan(plan, s.stages.watches, s.stages.dead)
	return nil
}

func (s *service) Start(rpccall.None, *rpccall.None) error {
	close(s.reached.seeded)
	return awaitEvent(s.ctx, s.reached.started)
}

func (s *service) Begin(check string, _ *rpccall.None) error {
	if !s.planner.has(check) {
		return nil
	}
	s.unfinished.Store(check, true)
	s.journal.Remark(check, ledger.Began, "")
	return awaitEvent(s.ctx, s.reached.started)
}

func (s *service) Do(call session.Call, reply *session.Reply) (err error) {
	if *reply, err = s.stages.ofCheck(call.Stage).do(call); err != nil {
		// The harness's own requests fail only when the cluster is unwell, and then nothing else can be trusted.
		s.abort(fmt.Errorf("%s could not %s: %w", call.Stage.Check, call.Verb, err))
	}
	return awaitEvent(s.ctx, s.reached.prepared)
}

func (s *service) Writes(call session.Call, writes *[]writeview.Write) error {
	stage := s.stages.ofCheck(call.Stage)
	stage.busy.Lock()
	defer stage.busy.Unlock()
	var subjects []writeview.Subject
	for _, number := range call.Objects {
		if number >= len(stage.objects) {
			return stage.abortOn(fmt.Errorf("%s asked for the writes to an object of another stage", call.Stage.Check))
		}
		object := stage.objects[number]
		subject := writeview.Subject{Ref: object.Ref}
		if object.Copy != nil {
			subject.Token = object.Token
		}
		subjects = append(subjects, subject)
	}
	*writes = history.Review(s.journal, func(h *history.History) []writeview.Write { return writeview.For(h, subjects) })
	return nil
}

func (s *service) End(ending session.Ending, _ *rpccall.None) error {
	if !s.planner.has(ending.Check) {
		return nil
	}
	s.unfinished.Delete(ending.Check)
	if ending.Crash != "" {
		s.abort(errors.New(ending.Crash))
		return nil
	}
	if ending.Failure != "" {
		s.journal.Remark(ending.Check, ledger.Failed, ending.Failure)
	}
	s.journal.Remark(ending.Check, ledger.Ended, "")
	s.publisher.publishSoon()
	return nil
}
