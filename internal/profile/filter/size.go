package filter

import "fmt"

// Deriving decoys takes the square of a filter's size, and each decoy is made in several checks.
const (
	maxClauses = 100
	maxValues  = 1000
)

// CheckSize refuses a filter that is too large to derive decoys from.
func (f Filter) CheckSize() error {
	if clauses, values := f.size(); clauses > maxClauses || values > maxValues {
		return fmt.Errorf("it has %d clauses with %d values, and the limits are %d and %d; use globs, or an expression", clauses, values, maxClauses, maxValues)
	}
	return nil
}

func (f Filter) size() (clauses, values int) {
	for _, c := range f.clauses {
		clauses++
		switch c := c.(type) {
		case keyClause:
			values += len(c.values)
		case globClause:
			values += len(c.patterns)
		case anyOfClause:
			for _, branch := range c {
				moreClauses, moreValues := branch.size()
				clauses, values = clauses+moreClauses, values+moreValues
			}
		}
	}
	return clauses, values
}
