package session

import (
	"cmp"
	"flag"
	"os"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// BaselineUsage describes the flag for Config.Baseline.
const BaselineUsage = "an earlier run's report.json, whose causes are shown as known and fail nothing"

// ArtifactsDir applies the defaults to the user's choice.
func ArtifactsDir(chosen string) string { return cmp.Or(chosen, os.Getenv("ARTIFACTS"), "_artifacts") }

// RegisterRunLimit defines --run-limit.
func RegisterRunLimit(flags *flag.FlagSet, limit *time.Duration) {
	const usage = "end the run as inconclusive after this `duration`, such as 2h (default limits.run, else at least 45m)"
	flags.Func("run-limit", usage, func(text string) error { return (*policy.Duration)(limit).UnmarshalText([]byte(text)) })
}

// Deep is what the command line says about injected faults. framework.DeepOptions documents each field.
type Deep struct {
	Deep  bool
	Seed  uint64
	Fault string
}

// Register defines a flag for each field.
func (d *Deep) Register(flags *flag.FlagSet) {
	flags.BoolVar(&d.Deep, "deep", false, "also try every field of the schema, and inject faults such as kills, refusals and late events")
	flags.Uint64Var(&d.Seed, "seed", 0, "decides the injected faults (default 1)")
	flags.StringVar(&d.Fault, "fault", "", "inject only this fault, as a failure names it, such as edit/kill/2")
}
