// Package collision judges whether the operator keeps apart what has the same name, or stands side by side.
package collision

import "github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"

// Family has the checks.
var Family = rule.Family{Name: "collision", AddedInV2: true}
