package filter

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// source is where a keyClause finds its key.
type source string

const (
	labels          source = "label"
	annotations     source = "annotation"
	namespaceLabels source = "namespace label"
	fields          source = "field"
)

// keyClause is one requirement on a label, an annotation or a field.
type keyClause struct {
	source source
	requirement
}

func (c keyClause) String() string { return string(c.source) + " " + c.requirement.String() }

func (c keyClause) violation(s Subject) string {
	value, present := c.read(s)
	// As in a field selector, a field that is left out has its zero value.
	if c.source == fields && !present && len(c.values) > 0 {
		for _, zero := range []string{"", "false", "0"} {
			if c.holds(zero, true) != c.negated {
				value, present = zero, true
			}
		}
	}
	if c.holds(value, present) {
		return ""
	}
	return c.words(s, value, present)
}

func (c keyClause) fixes(s Subject) []Subject {
	if c.negated {
		return append([]Subject{c.without(s)}, c.with(s, c.key, "other")...)
	}
	if len(c.values) == 0 {
		return c.with(s, c.key, "true")
	}
	return c.with(s, c.key, c.values...)
}

func (c keyClause) nearMisses(s Subject) []Subject {
	current, present := c.read(s)
	if !present && len(c.values) > 0 {
		current = c.values[0]
	}
	switch {
	case c.negated && len(c.values) == 0 && c.source == fields:
		// Nothing shows the type of a field that is absent, so the API server picks from these.
		return c.with(s, c.key, "true", "false", "", "other")
	case c.negated && len(c.values) == 0:
		return c.with(s, c.key, "true", "false", "")
	case c.negated:
		return c.with(s, c.key, c.values...)
	case len(c.values) > 0:
		return append([]Subject{c.without(s)}, c.with(s, c.key,
			opposite(current), "", otherCase(current), "x"+current, current+"x")...)
	}
	misses := []Subject{c.without(s)}
	if c.source != fields {
		name := strings.LastIndex(c.key, "/") + 1
		for _, key := range []string{c.key[:name] + otherCase(c.key[name:]), "x" + c.key, c.key + "x"} {
			if len(validation.IsQualifiedName(key)) == 0 {
				misses = append(misses, c.with(c.without(s), key, current)...)
			}
		}
	}
	return misses
}

func opposite(value string) string {
	if number, err := strconv.Atoi(value); err == nil {
		return strconv.Itoa(number + 1)
	}
	switch value {
	case "true":
		return "false"
	case "false":
		return "true"
	}
	return "other"
}

func otherCase(text string) string {
	if text == strings.ToLower(text) {
		return strings.ToUpper(text)
	}
	return strings.ToLower(text)
}

func (c keyClause) read(s Subject) (string, bool) {
	if c.source == namespaceLabels {
		return s.namespaceLabel(c.key)
	}
	value, ok := c.locate(c.key).Get(s.Object.Object)
	if !ok {
		return "", false
	}
	return fmt.Sprint(value), true
}

func (c keyClause) locate(key string) pointer.Pointer {
	if c.source == fields {
		return pointer.Dotted(key)
	}
	return pointer.To("metadata", string(c.source)+"s", key)
}

func (c keyClause) without(s Subject) Subject {
	s = s.Clone()
	if c.source == namespaceLabels {
		delete(s.NamespaceLabels, c.key)
	} else {
		c.locate(c.key).Remove(s.Object.Object)
	}
	return s
}

// with returns a subject for each value that the key can legally take.
func (c keyClause) with(s Subject, key string, values ...string) []Subject {
	var subjects []Subject
	for _, text := range values {
		value, legal := c.typed(s, text)
		if !legal {
			continue
		}
		changed := s.Clone()
		if c.source == namespaceLabels {
			changed.NamespaceLabels = map[string]string{}
			maps.Copy(changed.NamespaceLabels, s.NamespaceLabels)
			changed.NamespaceLabels[key] = text
		} else if !c.locate(key).Set(changed.Object.Object, value) {
			continue
		}
		subjects = append(subjects, changed)
	}
	return subjects
}

// typed gives a field the type that it has in the subject, or else the one that the filter's value suggests.
func (c keyClause) typed(s Subject, text string) (value any, legal bool) {
	if c.source != fields {
		return text, c.source == annotations || len(validation.IsValidLabelValue(text)) == 0
	}
	model, present := c.locate(c.key).Get(s.Object.Object)
	if !present {
		model = guessType(append(slices.Clone(c.values), text)[0])
	}
	if _, isText := model.(string); isText {
		return text, true
	}
	value = guessType(text)
	return value, reflect.TypeOf(value) == reflect.TypeOf(model)
}

func guessType(text string) any {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(number, 10) == text {
		return number
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}
