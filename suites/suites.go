// Package suites lists the conformance checks.
package suites

import (
	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/suites/deep"
	"github.com/handsoff-e2e/handsoff/suites/events"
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
	return []framework.Check{
		scope.Preexisting, scope.Created, scope.Updated, scope.Deleted,
		scope.Children, scope.Unmatched, scope.Restart, scope.Bystanders,
		size.Request, size.Annotations, size.Growth, size.LargeInput, size.Neighbours,
		quiet.Idle, quiet.PerChange, quiet.SlowRounds,
		preserve.Metadata, preserve.Fields, preserve.Race,
		residue.Deleted, residue.Unmatched, residue.Marks,
		secret.Writes, secret.Logs,
		restart.Unchanged, restart.CatchUp,
		events.Idle, events.PerChange,
		rbac.Refused, rbac.Unused,
		deep.Kill, deep.Refusals, deep.LostReply, deep.SlowReplies, deep.ExpiredWatch,
	}
}
