package session

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/yamlfile"
)

// ArtifactsDir applies the defaults to the user's choice.
func ArtifactsDir(chosen string) string { return cmp.Or(chosen, os.Getenv("ARTIFACTS"), "_artifacts") }

// Select marks the checks that a list of families and ids covers. An empty list covers all but the deep ones.
func Select(checks []Check, only string) error {
	var known []string
	for i, check := range checks {
		family, _, _ := strings.Cut(check.ID, "/")
		if !slices.Contains(known, family) {
			known = append(known, family)
		}
		known, checks[i].Selected = append(known, check.ID), only == "" && !check.IsDeep()
	}
	if only == "" {
		return nil
	}
	for name := range strings.SplitSeq(only, ",") {
		if name = strings.TrimSpace(name); !slices.Contains(known, name) {
			return fmt.Errorf("--only: no check or family is called %q; %s", name, yamlfile.Suggest(name, known))
		}
		for i, check := range checks {
			checks[i].Selected = check.Selected || profile.Selects(name, check.ID)
		}
	}
	return nil
}
