// Package roles compares what an operator asked of the API server with what RBAC grants it.
package roles

import (
	"regexp"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Nameless drops the name of a create, which RBAC does not look at.
func Nameless(access history.Access) history.Access {
	if access.Verb == "create" && access.Subresource == "" {
		access.Name = ""
	}
	return access
}

// Target names what a request is for, as kubectl would: "deployments.apps/status", or a path.
func Target(access history.Access) string {
	if access.Resource == "" {
		return access.Name
	}
	return strings.TrimSuffix(access.GroupResource().String()+"/"+access.Subresource, "/")
}

func resourceOf(access history.Access) string {
	return strings.TrimSuffix(access.Resource+"/"+access.Subresource, "/")
}

// verbsOf lists the verbs that a use takes.
func verbsOf(use *history.Use) []string {
	switch {
	case use.Granted == 0:
		return nil
	case use.Verb == "watch":
		// A client that takes its first list as a watch falls back on a list.
		return []string{"list", "watch"}
	case use.NeedsCreate, use.Created && use.Verb != "create":
		return []string{use.Verb, "create"}
	}
	return []string{use.Verb}
}

var openPath = regexp.MustCompile(`^/(api|apis|openapi|version|healthz|livez|readyz)(/|$)`)

// isOpen reports whether every authenticated user may make the request.
func isOpen(access history.Access) bool {
	return strings.HasPrefix(access.Resource, "selfsubject") || access.Resource == "" && openPath.MatchString(access.Name)
}
