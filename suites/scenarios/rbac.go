package scenarios

import "github.com/handsoff-e2e/handsoff/internal/run/rounds"

var rbac = []rounds.Scenario{
	{ID: "rbac/refused", Says: "RBAC refuses none of its requests", Run: watchTheRun},
	{ID: "rbac/unused", Says: "its roles grant nothing that it does not use", Run: func(s *rounds.Stage) {
		if !s.Profile.Operator.HasOwnRoles() {
			s.Skip("the operator runs as cluster-admin; name its roles with `operator.rbac`")
		}
		watchTheRun(s)
	}},
}
