package framework

import (
	"context"

	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// ChurnRelated has objects that the operator reads come and go around a control, each under a new name, and evicts the control's pods.
// It goes on until the sizes are level or known to grow. The check is skipped if the operator reads no such object.
func (s *Stage) ChurnRelated(ctx context.Context, control Objects) {
	s.do(ctx, session.ChurnRelated, control)
}

// ChurnMetadata is EditRepeatedly for an annotation and a label.
func (s *Stage) ChurnMetadata(ctx context.Context, control Objects) {
	s.do(ctx, session.ChurnMetadata, control)
}
