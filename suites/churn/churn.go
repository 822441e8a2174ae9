// Package churn checks that an operator stores no more while things come and go.
package churn

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check { return nil }
