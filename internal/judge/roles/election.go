package roles

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// electionResources are the locks that client-go has had, and the Events that a new leader posts.
var electionResources = []string{"leases", "configmaps", "configmaps/status", "endpoints", "events"}

// ElectsLeader reports whether the operator asked for any Lease.
func ElectsLeader(uses []*history.Use) bool {
	return slices.ContainsFunc(uses, func(use *history.Use) bool { return use.IsLease() })
}

// GrantsLeases reports whether a role names them.
func GrantsLeases(grant ledger.Grant) bool {
	return slices.ContainsFunc(grant.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "leases") })
}

// WithoutElection drops the roles that serve only leader election, and the Leases from the others.
func WithoutElection(grants []ledger.Grant) (rest []ledger.Grant) {
	for _, grant := range grants {
		if IsForElection(grant) {
			continue
		}
		grant.Rules = slices.Clone(grant.Rules)
		for i, rule := range grant.Rules {
			grant.Rules[i].Resources = slices.DeleteFunc(slices.Clone(rule.Resources), func(resource string) bool { return resource == "leases" })
		}
		rest = append(rest, grant)
	}
	return rest
}

// IsForElection knows the role that kubebuilder scaffolds: in one namespace, on Leases, and on nothing that election has no use for.
func IsForElection(grant ledger.Grant) bool {
	isUsed := func(resource string) bool { return slices.Contains(electionResources, resource) }
	hasNoMore := lists.All(grant.Rules, func(rule rbacv1.PolicyRule) bool { return lists.All(rule.Resources, isUsed) })
	return hasNoMore && grant.Namespace != "" && GrantsLeases(grant)
}
