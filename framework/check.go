// Package framework is what a check calls, and what runs checks as a Ginkgo suite.
//
// A check only acts on the cluster and waits for evidence. Its verdict comes from
// the ledger once the whole run is over, so a late write still fails it.
package framework

import (
	"cmp"
	"context"

	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// Check is one requirement. Under Ginkgo it has a spec, which gives its verdict.
type Check struct {
	// ID is stable, and has the form family/name. The family "deep" runs only when it is asked for.
	ID string
	// Says is the requirement, as a sentence.
	Says string
	// Needs is what a watch must offer. For one that does not, the check is skipped with the reason.
	Needs Need
	// Long has it start first, so that the run does not end up waiting for it alone.
	Long bool
	// Seed, if set, makes objects before the operator starts. Run finds them with Stage.Seeded.
	Seed func(ctx context.Context, s *Stage)
	// Run acts while the operator runs, and ends with Stage.Settle. It is called for each
	// watch, and again for each copy that cannot exist beside the others.
	Run func(ctx context.Context, s *Stage)
}

// Need is what a check requires of a watch. The zero Need is met by any.
type Need int

const (
	// NeedsDecoys asks for a filter.
	NeedsDecoys = Need(session.Decoys)
	// NeedsLastingDecoys asks for decoys that can stay to the end of the run, which one with a fixed name cannot.
	NeedsLastingDecoys = Need(session.LastingDecoys)
	// NeedsExits asks for a filter that a stored object can leave. Run is called for each way of leaving.
	NeedsExits = Need(session.Exits)
	// NeedsWrites asks for a watch that is not passive.
	NeedsWrites = Need(session.Writes)
	// NeedsLargeInput asks for a field that can hold bulk.
	NeedsLargeInput = Need(session.LargeInput)
	// NeedsNeighbours asks for another operator in the profile.
	NeedsNeighbours = Need(session.Neighbours)
	// NeedsSecrets asks for a sample that is a Secret, or has one as a companion. In v2 an operator that may generate one will do.
	NeedsSecrets = Need(session.Secrets)
	// NeedsRoles asks for an operator that has roles of its own.
	NeedsRoles = Need(session.Roles)
)

func (c Check) plan() session.Plan {
	return session.Plan{Check: c.ID, Need: cmp.Or(internalNeeds[c.Needs], session.Need(c.Needs))}
}

func (c Check) specText() string { return c.ID + ": " + c.Says }

func (c Check) priority() int {
	if c.Long {
		return 1
	}
	return 0
}
