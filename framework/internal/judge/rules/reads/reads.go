// Package reads judges whether the operator lists no more for what does not concern it.
package reads

import "github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"

// Family has the checks.
var Family = rule.Family{Name: "reads", AddedInV2: true}
