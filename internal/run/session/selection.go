package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/judge/deep"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

const deepFamily = "deep"

// IsDeep reports whether the check runs only when it is asked for.
func (c Check) IsDeep() bool { return profile.Selects(deepFamily, c.ID) }

// Selectable lists the families, and then the ids.
func Selectable(checks []Check) []string {
	var families, ids []string
	for _, check := range checks {
		if family := ledger.FamilyOf(check.ID); !slices.Contains(families, family) {
			families = append(families, family)
		}
		ids = append(ids, check.ID)
	}
	return append(families, ids...)
}

// Select marks the checks that a list of families and ids covers, and the deep ones that Deep asks for.
// An empty list covers all but the deep ones.
func (c *Config) Select(only string) error {
	fault, err := deep.Parse(c.Deep.Fault)
	if err != nil && c.Deep.Fault != "" {
		return fmt.Errorf("--fault: %w", err)
	}
	known, names := Selectable(c.Checks), strings.Split(only, ",")
	for i := range names {
		if names[i] = strings.TrimSpace(names[i]); only != "" && !slices.Contains(known, names[i]) {
			return fmt.Errorf("--only: no check or family is called %q; %s", names[i], yamlfile.Suggest(names[i], known))
		}
	}
	for i, check := range c.Checks {
		switch {
		case check.IsDeep() && c.Deep.Fault != "":
			c.Checks[i].Selected = check.ID == deepFamily+"/"+string(fault.Kind())
		case check.IsDeep() && c.Deep.Deep:
			c.Checks[i].Selected = true
		case only == "":
			c.Checks[i].Selected = !check.IsDeep()
		default:
			c.Checks[i].Selected = slices.ContainsFunc(names, func(name string) bool { return profile.Selects(name, check.ID) })
		}
	}
	return nil
}
