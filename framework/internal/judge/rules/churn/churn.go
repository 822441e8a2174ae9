// Package churn judges whether the operator stores no more while things come and go.
package churn

import "github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"

// Family has the checks.
var Family = rule.Family{Name: "churn", AddedInV2: true}
