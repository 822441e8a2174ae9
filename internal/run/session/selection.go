package session

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// ArtifactsDir applies the defaults to the user's choice.
func ArtifactsDir(chosen string) string { return cmp.Or(chosen, os.Getenv("ARTIFACTS"), "_artifacts") }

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

// Select marks the checks that a list of families and ids covers. An empty list covers all but the deep ones.
func Select(checks []Check, only string) error {
	known := Selectable(checks)
	for i, check := range checks {
		checks[i].Selected = only == "" && !check.IsDeep()
	}
	if only == "" {
		return nil
	}
	for name := range strings.SplitSeq(only, ",") {
		if name = strings.TrimSpace(name); !slices.Contains(known, name) {
			return fmt.Errorf("--only: no check or family is called %q; %s", name, yamlfile.Suggest(name, known))
		}
		for i, check := range checks {
			if profile.Selects(name, check.ID) {
				checks[i].Selected = true
			}
		}
	}
	return nil
}
