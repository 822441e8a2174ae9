// Package coexist judges whether the operator comes to terms with the others who write to its children.
package coexist

import "github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"

// Family has the checks.
var Family = rule.Family{Name: "coexist", AddedInV2: true}
