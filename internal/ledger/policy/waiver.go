package policy

import (
	"slices"
	"strings"
)

// Waiver says that some findings are meant. Each key that it has narrows it.
type Waiver struct {
	Check  string   `json:"check"`
	Verbs  []string `json:"verbs,omitempty"`
	Kind   string   `json:"kind,omitempty"`
	Kinds  []string `json:"kinds,omitempty"`
	Target Target   `json:"target,omitempty"`
	Roles  []Role   `json:"roles,omitempty"`
	// Subresource is as in RBAC: with none, the entry is for the object itself.
	Subresource    string   `json:"subresource,omitempty"`
	Fields         []string `json:"fields,omitempty"`
	ChangesNothing bool     `json:"changesNothing,omitempty"`
	Details        []string `json:"details,omitempty"`
	UpTo           int      `json:"upTo,omitempty"`
	WarningOnly    bool     `json:"warningOnly,omitempty"`
	Reason         string   `json:"reason"`
}

// Selects reports whether a name covers the check. That is an id or a family, or several with commas between them.
func Selects(name, id string) bool {
	return slices.ContainsFunc(strings.Split(name, ","), func(one string) bool { return one == id || strings.HasPrefix(id, one+"/") })
}
