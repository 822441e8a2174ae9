// Package failure judges whether the operator copes with what goes missing or is refused.
package failure

import "github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"

// Family has the checks.
var Family = rule.Family{Name: "failure", AddedInV2: true}
