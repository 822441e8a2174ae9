package runner

import (
	"fmt"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

// befalls holds what production does to a control that is there already.
var befalls = map[session.Verb]func(*stage, *fixture.Object) error{
	session.ChurnRelated:    (*stage).churnRelated,
	session.ChurnMetadata:   (*stage).churnMetadata,
	session.Resync:          (*stage).resync,
	session.ChangeUnrelated: (*stage).changeUnrelated,
}

// doesNotApply ends a stage whose situation cannot arise with this operator. Its further calls do nothing.
func (s *stage) doesNotApply(format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	if len(s.env.Profile.Watches) > 1 {
		reason = s.watch.Spec.Kind.Kind + ": " + reason
	}
	s.skipped = true
	s.journal.Remark(s.id.Check, ledger.Skipped, reason)
}
