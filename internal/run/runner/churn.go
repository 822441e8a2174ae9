package runner

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// ignoredRounds is all that an operator gets which changes nothing for the churn.
const ignoredRounds = 3

// churn is a series whose rounds an operator may rightly ignore.
type churn struct{ *series }

// habit is how the operator has taken one kind of input so far.
type habit int

const (
	untried habit = iota
	answers
	ignores
)

func (s *stage) newChurn(control *fixture.Object) *churn {
	c := &churn{series: s.newSeries(control, "rounds")}
	// What is left of the creation would pass for a reaction to the first round.
	c.rest()
	c.isIgnored = true
	return c
}

func (c *churn) isEnough() bool { return c.isIgnored && c.rounds >= ignoredRounds || c.isSlow() }

func (s *stage) churnMetadata(control *fixture.Object) error {
	c, toChange := s.newChurn(control), untried
	return c.run(func() (goesOn bool, err error) {
		began, err := s.factory.ChangeMetadata(s.ctx, control, c.rounds)
		if err != nil {
			return false, err
		}
		s.awaitDelivery(control)
		err = c.awaitAnswer(&toChange, began)
		s.awaitWorking(control)
		return true, err
	}, c.isEnough)
}

// awaitAnswer waits for the reaction to what was sent after an entry, so that the operator cannot merge that with the next input.
func (c *churn) awaitAnswer(usual *habit, began int) error {
	s, sent := c.stage, c.stage.journal.Now()
	reacted := func(h *history.History, _ time.Duration) string {
		if len(evidence.Responses(h, h.Copy(c.control.Token), began)) == 0 {
			return stillOpen
		}
		return ""
	}
	patience := c.usualPause()
	if *usual == untried {
		*usual, patience = answers, firstNudge
	}
	if *usual == answers && s.wait.within(patience, reacted) != "" {
		// Silence says nothing until the operator has handled a later control.
		if err := s.catchUpApart(); err != nil {
			return err
		}
		s.follower = nil
		if s.wait.within(c.usualPause(), reacted) != "" {
			*usual = ignores
		}
	}
	if *usual == answers {
		s.wait.pace.observeLatest(s.journal.Now() - sent)
	}
	s.awaitCalm(s.calmPeriod(), c.control)
	c.isIgnored = c.isIgnored && !history.Read(s.journal, func(h *history.History) bool {
		return slices.ContainsFunc(evidence.Responses(h, h.Copy(c.control.Token), began), (*history.Write).Alters)
	})
	return nil
}

// usualPause is how long the operator may be silent before a stage of its work.
func (c *churn) usualPause() time.Duration {
	s := c.stage
	return max(s.calmPeriod(), s.lookout()/restsPerWindow, min(pauseFactor*s.usual.edit.Pause, s.lookout()))
}
