package conductor

import "github.com/handsoff-e2e/handsoff/framework/internal/judge"

// ExitCode is that of a run with the verdict.
func ExitCode(verdict judge.Verdict) int { return exitCodes[verdict] }
