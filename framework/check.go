// Package framework runs handsoff's checks, and checks of your own, as a Ginkgo suite.
//
// A check only acts on the cluster and waits for evidence. Its verdict comes from
// the ledger once the whole run is over, so a late write still fails it.
package framework

import "context"

// Check is one requirement. Under Ginkgo it has a spec, which gives its verdict.
type Check struct {
	// ID is stable, and has the form family/name. The family "deep" runs only when it is asked for.
	ID string
	// Says is the requirement, as a sentence.
	Says string
	// Run acts while the operator runs, and calls Stage.Settle. It is called for each watch, and again
	// if a rest turns out to have been too short. handsoff's own checks have none.
	Run func(ctx context.Context, s *Stage)
}

func hasID(id string) func(Check) bool {
	return func(check Check) bool { return check.ID == id }
}
