package profile

import (
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

func (l *loader) loadReady(key string, spec readySpec) *filter.Expression {
	hasExpression, hasReason := strings.TrimSpace(spec.Expression) != "", strings.TrimSpace(spec.Unreachable) != ""
	if l.positions.Has(key) && hasExpression == hasReason {
		l.refuse(key, "give either a CEL expression, or `unreachable` with the reason why no control can get to work here")
	}
	if !hasExpression {
		return nil
	}
	expression, err := filter.CompileExpression(spec.Expression)
	l.check(key, err)
	return &expression
}

// needsWorkingState is false for a passive operator, which has no part in an object's state.
func (spec watchSpec) needsWorkingState() bool {
	return spec.Ready.Expression != "" || spec.Ready.Unreachable == "" && !spec.Passive
}
