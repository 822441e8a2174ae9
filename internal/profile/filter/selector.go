package filter

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Selector is a map of keys to the values that they must have, or kubectl's
// selector syntax. The latter is kept under the empty key.
type Selector map[string]string

// FromScalar takes kubectl's syntax.
func (s *Selector) FromScalar(text string) error {
	*s = Selector{"": text}
	return nil
}

// requirement asks that a key has one of the values, or is present if there are none.
type requirement struct {
	key     string
	values  []string
	negated bool
}

func (r requirement) holds(value string, present bool) bool {
	return (present && (len(r.values) == 0 || slices.Contains(r.values, value))) != r.negated
}

func (r requirement) String() string {
	sign, word := "", " in "
	if r.negated {
		sign, word = "!", " notin "
	}
	switch {
	case len(r.values) == 0:
		return sign + r.key
	case len(r.values) == 1 && !strings.HasPrefix(r.values[0], "="):
		return r.key + sign + "=" + r.values[0]
	}
	return r.key + word + "(" + strings.Join(r.values, ",") + ")"
}

// apimachinery's parser accepts only what a label may hold. Annotations and
// fields hold more, such as "k8s.io/ingress-nginx".
var (
	selectorTerm = regexp.MustCompile(`(?:[^,(]|\([^)]*\)?)+`)
	presenceTerm = regexp.MustCompile(`^(!?)\s*([\w./-]+)$`)
	equalityTerm = regexp.MustCompile(`^([\w./-]+)\s*(!=|==?)\s*([^=\s]\S*|)$`)
	quotedValue  = regexp.MustCompile(`^["']`)
	setTerm      = regexp.MustCompile(`^([\w./-]+)\s+(in|notin)\s*\(([^()]*)\)$`)
)

func (s Selector) requirements() ([]requirement, error) {
	var requirements []requirement
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if key != "" {
			requirements = append(requirements, requirement{key: key, values: []string{s[key]}})
		}
	}
	text := strings.TrimSpace(s[""])
	terms := selectorTerm.FindAllString(text, -1)
	if strings.Join(terms, ",") != text {
		return nil, fmt.Errorf("cannot read %q; a comma has no term before it or after it", text)
	}
	for _, term := range terms {
		parsed, err := parseTerm(strings.TrimSpace(term))
		if err != nil {
			return nil, err
		}
		// A shell would take the quotes off, and here they would become part of the value.
		if slices.ContainsFunc(parsed.values, quotedValue.MatchString) {
			return nil, fmt.Errorf("cannot read %q; write a value without quotes, or write the selector as a map", term)
		}
		requirements = append(requirements, parsed)
	}
	return requirements, nil
}

func parseTerm(term string) (requirement, error) {
	if m := presenceTerm.FindStringSubmatch(term); m != nil {
		return requirement{key: m[2], negated: m[1] == "!"}, nil
	}
	if m := equalityTerm.FindStringSubmatch(term); m != nil {
		return requirement{key: m[1], values: []string{m[3]}, negated: m[2] == "!="}, nil
	}
	if m := setTerm.FindStringSubmatch(term); m != nil {
		values := strings.Split(m[3], ",")
		for i, value := range values {
			if values[i] = strings.TrimSpace(value); len(strings.Fields(value)) > 1 {
				return requirement{}, fmt.Errorf("cannot read %q; put a comma between two values", term)
			}
		}
		return requirement{key: m[1], values: values, negated: m[2] == "notin"}, nil
	}
	return requirement{}, fmt.Errorf("cannot read %q; write key, !key, key=value, key!=value, key in (a,b) or key notin (a,b)", term)
}
