package filter

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Token stands, in a derived name or namespace, for the part that makes each copy unique.
const Token = "t0k3n00"

// globClause restricts the name or the namespace.
type globClause struct {
	patterns    []string
	onNamespace bool
	exclude     bool
}

func (c globClause) String() string {
	if c.exclude {
		return fmt.Sprintf("%s not in %v", c.noun(), c.patterns)
	}
	return fmt.Sprintf("%s in %v", c.noun(), c.patterns)
}

func (c globClause) noun() string {
	if c.onNamespace {
		return "namespace"
	}
	return "name"
}

func (c globClause) read(s Subject) string {
	if c.onNamespace {
		return s.Object.GetNamespace()
	}
	return s.Object.GetName()
}

func (c globClause) violation(s Subject) string {
	matched := slices.IndexFunc(c.patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, c.read(s))
		return ok
	})
	switch {
	case c.exclude && matched >= 0:
		return fmt.Sprintf("%s is excluded by %s", c.noun(), c.patterns[matched])
	case !c.exclude && matched < 0:
		return fmt.Sprintf("%s does not match %s", c.noun(), strings.Join(c.patterns, " or "))
	}
	return ""
}

func (c globClause) fixes(s Subject) []Subject {
	if c.exclude {
		return c.renamed(s, "t-"+Token, "x"+Token)
	}
	// A pattern with room for the token comes first, since its copies can exist side by side.
	var unique, fixed []string
	for _, name := range c.instances() {
		if strings.Contains(name, Token) {
			unique = append(unique, name)
		} else {
			fixed = append(fixed, name)
		}
	}
	return c.renamed(s, append(unique, fixed...)...)
}

func (c globClause) nearMisses(s Subject) []Subject {
	if c.exclude {
		return c.renamed(s, c.instances()...)
	}
	current := c.read(s)
	names := []string{"other-" + Token}
	if !strings.Contains(current, Token) {
		return c.renamed(s, append(names, Token+"-"+current, current+"-"+Token, current[:len(current)-1]+Token)...)
	}
	names = append(names, "x-"+current, current+"-x")
	// Each dash is a place where a careless match may stop looking.
	for i, char := range current {
		if char == '-' && len(names) < 5 {
			names = append(names, current[:i]+"x"+current[i+1:])
		}
	}
	return c.renamed(s, names...)
}

func (c globClause) instances() []string {
	names := make([]string, len(c.patterns))
	for i, pattern := range c.patterns {
		names[i] = strings.NewReplacer("*", "x", "?", "x").Replace(strings.Replace(pattern, "*", Token, 1))
	}
	return names
}

func (c globClause) renamed(s Subject, names ...string) []Subject {
	subjects := make([]Subject, len(names))
	for i, name := range names {
		subjects[i] = s.Clone()
		if c.onNamespace {
			subjects[i].Object.SetNamespace(name)
		} else {
			subjects[i].Object.SetName(name)
		}
	}
	return subjects
}
