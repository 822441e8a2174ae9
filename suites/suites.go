// Package suites lists the conformance checks.
package suites

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/suites/deep"
	"github.com/handsoff-e2e/handsoff/suites/events"
	"github.com/handsoff-e2e/handsoff/suites/internal/churn"
	"github.com/handsoff-e2e/handsoff/suites/internal/coexist"
	"github.com/handsoff-e2e/handsoff/suites/internal/collision"
	"github.com/handsoff-e2e/handsoff/suites/internal/failure"
	"github.com/handsoff-e2e/handsoff/suites/internal/reads"
	"github.com/handsoff-e2e/handsoff/suites/internal/resync"
	"github.com/handsoff-e2e/handsoff/suites/internal/upgrade"
	"github.com/handsoff-e2e/handsoff/suites/preserve"
	"github.com/handsoff-e2e/handsoff/suites/quiet"
	"github.com/handsoff-e2e/handsoff/suites/rbac"
	"github.com/handsoff-e2e/handsoff/suites/residue"
	"github.com/handsoff-e2e/handsoff/suites/restart"
	"github.com/handsoff-e2e/handsoff/suites/scope"
	"github.com/handsoff-e2e/handsoff/suites/secret"
	"github.com/handsoff-e2e/handsoff/suites/size"
)

// All returns every check, in the order of the reports.
func All() []framework.Check {
	return slices.Concat(
		scope.Checks(), size.Checks(), quiet.Checks(), preserve.Checks(), residue.Checks(),
		secret.Checks(), restart.Checks(), events.Checks(), rbac.Checks(),
		collision.Checks(), coexist.Checks(), failure.Checks(), churn.Checks(), resync.Checks(), reads.Checks(), upgrade.Checks(),
		deep.Checks(),
	)
}
