package profile

import (
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
)

func (l *loader) loadReady(key string, spec watchSpec) (*filter.Expression, error) {
	hasExpression, hasReason := strings.TrimSpace(spec.Ready.Expression) != "", strings.TrimSpace(spec.Ready.Unreachable) != ""
	switch {
	case !l.positions.Has(key):
		return nil, nil
	case hasExpression == hasReason:
		return nil, l.errorf(key, "give either a CEL expression, or `unreachable` with the reason why no control can get to work here")
	case hasReason:
		return nil, nil
	}
	expression, err := filter.CompileExpression(spec.Ready.Expression)
	if err != nil {
		return nil, l.errorf(key, "%v", err)
	}
	return &expression, nil
}

// needsWorkingState is false for a passive operator, which has no part in an object's state.
func (spec watchSpec) needsWorkingState() bool {
	return spec.Ready.Expression != "" || spec.Ready.Unreachable == "" && !spec.Passive
}
