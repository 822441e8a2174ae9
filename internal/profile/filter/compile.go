package filter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Scope says how a kind relates to namespaces.
type Scope int

// The scopes. For a Namespace, clauses about the namespace apply to the object itself.
const (
	Namespaced Scope = iota
	ClusterScoped
	IsNamespace
)

// SpecError is a mistake under one key of a Spec.
type SpecError struct {
	Key   string
	Cause error
}

func (e *SpecError) Error() string { return e.Key + ": " + e.Cause.Error() }

// Compile checks a Spec and turns it into a Filter.
func Compile(spec Spec, scope Scope) (Filter, *SpecError) {
	c := compiler{scope: scope}
	c.globs("names", spec.Names, globClause{})
	c.globs("namespaces", spec.Namespaces, globClause{onNamespace: true})
	c.globs("excludeNamespaces", spec.ExcludeNamespaces, globClause{onNamespace: true, exclude: true})
	c.selector("labels", spec.Labels, labels)
	c.selector("annotations", spec.Annotations, annotations)
	c.selector("namespaceLabels", spec.NamespaceLabels, namespaceLabels)
	c.selector("fields", spec.Fields, fields)
	c.anyOf(spec.AnyOf)
	if spec.Expression != "" {
		expression, err := CompileExpression(spec.Expression)
		c.add("expression", expression, err)
	}
	return Filter{c.clauses}, c.err
}

type compiler struct {
	scope   Scope
	clauses []clause
	err     *SpecError
}

var errNoNamespace = errors.New("the sample's kind is cluster-scoped, so it has no namespace to filter on")

func (c *compiler) add(key string, compiled clause, err error) {
	if err == nil {
		c.clauses = append(c.clauses, compiled)
	} else if c.err == nil {
		c.err = &SpecError{key, err}
	}
}

var validGlob = regexp.MustCompile(`^[a-z0-9.:*?-]+$`)

func (c *compiler) globs(key string, patterns []string, compiled globClause) {
	if len(patterns) == 0 {
		return
	}
	var err error
	for _, pattern := range patterns {
		if !validGlob.MatchString(pattern) {
			err = fmt.Errorf("%q is neither a name nor a glob; use lower-case letters, digits, '-', '.', '*' and '?'", pattern)
		}
	}
	if compiled.onNamespace && c.scope == ClusterScoped {
		err = errNoNamespace
	}
	compiled.onNamespace = compiled.onNamespace && c.scope == Namespaced
	compiled.patterns = patterns
	c.add(key, compiled, err)
}

func (c *compiler) selector(key string, selector Selector, from source) {
	requirements, err := selector.requirements()
	if from == namespaceLabels && c.scope == ClusterScoped && len(requirements) > 0 {
		err = errNoNamespace
	}
	if err != nil {
		c.add(key, nil, err)
		return
	}
	for _, r := range requirements {
		// A name is chosen, not set, so a clause on one is a glob clause in other words.
		onName := from == fields && r.key == "metadata.name"
		onNamespace := from == fields && r.key == "metadata.namespace" ||
			r.key == corev1.LabelMetadataName && (from == namespaceLabels || from == labels && c.scope == IsNamespace)
		switch {
		case (onName || onNamespace) && len(r.values) > 0:
			c.globs(key, r.values, globClause{onNamespace: onNamespace, exclude: r.negated})
		case from == namespaceLabels && c.scope == IsNamespace:
			c.add(key, keyClause{labels, r}, validate(r, labels))
		default:
			c.add(key, keyClause{from, r}, validate(r, from))
		}
	}
}

func validate(r requirement, from source) error {
	if from == fields && slices.Contains(strings.Split(r.key, "."), "") {
		return fmt.Errorf("%q is not a field's path; write it like spec.nodeName", r.key)
	} else if from == fields {
		return nil
	}
	if problems := validation.IsQualifiedName(r.key); len(problems) > 0 {
		return fmt.Errorf("%q is not a valid key: %s", r.key, problems[0])
	}
	for _, value := range r.values {
		if from != annotations && len(validation.IsValidLabelValue(value)) > 0 {
			return fmt.Errorf("%q is not a valid label value", value)
		}
	}
	return nil
}

func (c *compiler) anyOf(specs []Spec) {
	var branches anyOfClause
	for i, spec := range specs {
		key := fmt.Sprintf("anyOf[%d]", i)
		branch, err := Compile(spec, c.scope)
		switch {
		case err != nil:
			c.add(key+"."+err.Key, nil, err.Cause)
		case branch.Empty():
			c.add(key, nil, errors.New("an empty branch matches everything"))
		}
		branches = append(branches, branch)
	}
	if len(branches) > 0 {
		c.add("anyOf", branches, nil)
	}
}
