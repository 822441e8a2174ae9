// Package collision checks that an operator keeps apart what has the same name, or stands side by side.
package collision

import "github.com/handsoff-e2e/handsoff/framework"

// Checks returns them in the order of the reports.
func Checks() []framework.Check { return nil }
