package session

import (
	"flag"
	"fmt"

	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

const deepFamily = "deep"

// IsDeep reports whether the check runs only when it is asked for.
func (c Check) IsDeep() bool { return profile.Selects(deepFamily, c.ID) }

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

// Select is the function of that name, with the deep checks added that the flags ask for.
func (d Deep) Select(checks []Check, only string) error {
	fault, err := deep.Parse(d.Fault)
	if err != nil && d.Fault != "" {
		return fmt.Errorf("--fault: %w", err)
	}
	if err := Select(checks, only); err != nil {
		return err
	}
	for i, check := range checks {
		if check.IsDeep() && d.Fault != "" {
			checks[i].Selected = check.ID == deepFamily+"/"+string(fault.Kind())
		} else if check.IsDeep() && d.Deep {
			checks[i].Selected = true
		}
	}
	return nil
}
