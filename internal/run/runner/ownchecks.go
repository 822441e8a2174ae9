package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report/writeview"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
	"github.com/handsoff-e2e/handsoff/suites/scenarios"
)

// runOwnCheck is the scenario of each check that a user has written. Its code is in the suite's process, which sends each step here.
func (r *run) runOwnCheck(s *rounds.Stage) {
	if len(s.Profile.Watches) > 1 {
		// Its function may keep state from one watch to the next.
		s.Alone()
	}
	// The suite hangs up early only if it is interrupted, or gone.
	mustReachSuite := func(err error) {
		if err != nil {
			s.Must(fmt.Errorf("%w (%w)", session.ErrInterrupted, err))
		}
	}
	suite, err := r.config.StartCheck(s.Check)
	mustReachSuite(err)
	defer suite.Close()
	defer context.AfterFunc(s.Ctx, func() { _ = suite.Close() })()

	for settled := false; ; {
		var call session.Call
		mustReachSuite(suite.Decode(&call))
		if call.Verb == session.End {
			endOwnCheck(s, call, settled)
			return
		}
		settled = settled || call.Verb == session.Settle
		mustReachSuite(suite.Encode(takeStep(s, call)))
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
