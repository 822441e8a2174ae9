package session

import (
	"flag"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// RegisterRunLimit defines --run-limit.
func RegisterRunLimit(flags *flag.FlagSet, limit *time.Duration) {
	const usage = "end the run as inconclusive after this `duration`, such as 2h (default limits.run, else at least 45m)"
	flags.Func("run-limit", usage, func(text string) error { return (*policy.Duration)(limit).UnmarshalText([]byte(text)) })
}
