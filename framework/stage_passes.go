package framework

import (
	"context"

	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// Resync has the recorder send a control at rest, its companions and its children to the operator once more, unchanged,
// as an informer does at its resync period. It returns once the operator has handled a later control.
func (s *Stage) Resync(ctx context.Context, control Objects) { s.do(ctx, session.Resync, control) }

// ChangeUnrelated has objects of the kinds that the operator watches created and edited beside a control, to which they
// do not belong. That happens once all checks have acted, so that all that the operator reads meanwhile is for them.
func (s *Stage) ChangeUnrelated(ctx context.Context, control Objects) {
	s.do(ctx, session.ChangeUnrelated, control)
}
