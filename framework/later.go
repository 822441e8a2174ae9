package framework

import (
	"context"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// The methods in this file return at once. They act in a later phase, and the run's verdict has their findings.

// EditWhenIdle edits a control as the first window opens, so that all that the operator then does is for that one change.
func (s *Stage) EditWhenIdle(ctx context.Context, control Objects) {
	s.do(ctx, session.EditWhenIdle, control)
}

// EditSlowlyWhenIdle also has the recorder hold back replies, so that each of the operator's rounds takes over a second.
func (s *Stage) EditSlowlyWhenIdle(ctx context.Context, control Objects) {
	s.do(ctx, session.EditSlowlyWhenIdle, control)
}

// ChangeWhileDown makes and edits a control now, to see what the operator does for that. The restart repeats both while it is stopped.
func (s *Stage) ChangeWhileDown(ctx context.Context) { s.do(ctx, session.ChangeWhileDown, Objects{}) }

// Faults is a kind of fault that the recorder can inject.
type Faults string

const (
	// Kills end the operator after each write of a reaction in turn.
	Kills = Faults(deep.Kill)
	// Refusals answer a write with 409, 429 or 500.
	Refusals = Faults(deep.Refusals)
	// LostReplies let a write land, and drop its answer.
	LostReplies = Faults(deep.LostReply)
	// SlowReplies hold back the answer to each write for over a second.
	SlowReplies = Faults(deep.SlowReplies)
	// ExpiredWatches keep a change from the operator, and then force a new list with a 410.
	ExpiredWatches = Faults(deep.ExpiredWatch)
)

// Inject has each fault of the kind tried on a control of its own, which must then reach the state of an undisturbed one.
func (s *Stage) Inject(ctx context.Context, faults Faults) {
	s.send(ctx, session.Call{Verb: session.Inject, Faults: deep.Kind(faults)})
}
