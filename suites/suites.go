// Package suites lists the conformance checks.
package suites

import (
	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/suites/scope"
	"github.com/handsoff-e2e/handsoff/suites/size"
)

// All returns every check, in the order of the reports.
func All() []framework.Check {
	return []framework.Check{
		scope.Preexisting, scope.Created, scope.Updated, scope.Deleted,
		scope.Children, scope.Unmatched, scope.Restart, scope.Bystanders,
		size.Request, size.Annotations, size.Growth, size.LargeInput, size.Neighbours,
	}
}
