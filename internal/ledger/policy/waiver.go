package policy

import "strings"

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

// Selects reports whether a name, which is a check's id or a family, covers the check.
func Selects(name, id string) bool { return name == id || strings.HasPrefix(id, name+"/") }
