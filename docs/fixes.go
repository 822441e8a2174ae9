// Package docs gives the reports what the manual says, so that it is written once.
package docs

import (
	_ "embed"
	"strings"
)

//go:embed checks.md
var checks string

// Fix returns the last cell of a check's row in checks.md, or "" for a check that has none.
func Fix(check string) string {
	for line := range strings.Lines(checks) {
		if cells := strings.Split(strings.Trim(line, "| \n"), " | "); cells[0] == "`"+check+"`" && strings.Contains(check, "/") {
			return cells[len(cells)-1]
		}
	}
	return ""
}
