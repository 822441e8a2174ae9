package filter

import (
	"slices"
	"strings"
)

// anyOfClause holds when one of its branches does.
type anyOfClause []Filter

func (c anyOfClause) String() string {
	parts := make([]string, len(c))
	for i, branch := range c {
		parts[i] = branch.String()
	}
	return "(" + strings.Join(parts, " or ") + ")"
}

func (c anyOfClause) violation(s Subject) string {
	var reasons []string
	for _, branch := range c {
		reason := branch.Why(s)
		if reason == "" {
			return ""
		}
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, ", and ")
}

func (c anyOfClause) fixes(s Subject) []Subject {
	var subjects []Subject
	for _, branch := range c {
		if fixed, ok := branch.Satisfy(s); ok {
			subjects = append(subjects, fixed)
		}
	}
	return subjects
}

// nearMisses misses each branch narrowly, with every other branch plainly broken.
func (c anyOfClause) nearMisses(s Subject) []Subject {
	var subjects []Subject
	for _, branch := range c {
		passing, ok := branch.Satisfy(s)
		if !ok {
			continue
		}
		for _, miss := range branch.NearMisses(passing) {
			subjects = append(subjects, c.breakAll(miss.Subject))
		}
	}
	return subjects
}

func (c anyOfClause) breakAll(s Subject) Subject {
	for _, branch := range c {
		if branch.Matches(s) {
			s = branch.broken(s)
		}
	}
	return s
}
