package cli

import (
	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func declared(checks []framework.Check) []session.Check {
	var all []session.Check
	for _, check := range checks {
		all = append(all, session.Check{ID: check.ID, Says: check.Says})
	}
	return all
}

func idsOf(checks []framework.Check) []string {
	var ids []string
	for _, check := range checks {
		ids = append(ids, check.ID)
	}
	return ids
}
