// Package upgrade judges whether the operator takes over from its earlier release without harm.
package upgrade

import "github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"

// Family has the checks.
var Family = rule.Family{Name: "upgrade", AddedInV2: true}
