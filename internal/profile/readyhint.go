package profile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// ReadyLine returns the line of a watch that would take an object's status for the working state.
// It returns "" unless all that is wrong with that status is that handsoff cannot read it.
func (w Watch) ReadyLine(object *unstructured.Unstructured) string {
	if w.Ready != nil || len(statusOf(object)) == 0 || objection(object) != "" || missingSign(object) == "" {
		return ""
	}
	expression := expressionFor(object)
	if expression == "" {
		return ""
	}
	line, _ := yaml.Marshal(map[string]string{"ready": expression}) // They are strings.
	return strings.TrimSpace(string(line))
}

func expressionFor(object *unstructured.Unstructured) string {
	if field, phase := phaseOf(object); phase != "" {
		return fmt.Sprintf("object.status.%s == %q", field, phase)
	}
	for _, condition := range slices.Backward(conditionsOf(object)) {
		if condition.Status == metav1.ConditionTrue {
			return ConditionIsTrue(condition.Type)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(statusOf(object))) {
		// Conditions are there from the first pass on.
		if field != "conditions" {
			return fmt.Sprintf("%q in object.status", field)
		}
	}
	return ""
}

// ConditionIsTrue returns that as an expression for `ready`.
func ConditionIsTrue(name string) string {
	return fmt.Sprintf(`object.status.conditions.exists(c, c.type == %q && c.status == "True")`, name)
}
