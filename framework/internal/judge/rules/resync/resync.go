// Package resync judges whether the operator writes nothing on another pass over an unchanged object.
package resync

import "github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"

// Family has the checks.
var Family = rule.Family{Name: "resync", AddedInV2: true}
