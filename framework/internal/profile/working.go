package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// NotWorking says why an object is not in its working state, or returns "".
func (w Watch) NotWorking(object *unstructured.Unstructured) string {
	if w.Ready != nil {
		return w.Ready.Violation(object)
	}
	result, err := status.Compute(object)
	var verdict string
	// kstatus gives up on a status of an unusual shape, which says nothing against it.
	if err == nil && result.Status != status.CurrentStatus {
		verdict = cmp.Or(result.Message, string(result.Status))
	}
	if status.GetLegacyConditionsFn(object) != nil {
		return verdict
	}
	return cmp.Or(objectingCondition(object), verdict, objectingPhase(object))
}

// kstatus knows only the conditions Ready, Reconciling and Stalled. Operators have more words for the same.
var (
	goodWhenTrue = regexp.MustCompile(`(Ready|Available|Synced|Succeeded|Success|Successful|Reconciled|Provisioned|Healthy|Valid|Accepted)$`)
	badWhenTrue  = regexp.MustCompile(`(Failed|Failure|Error|Degraded|Stalled|Reconciling)$`)
	negated      = regexp.MustCompile(`(No|Not)[A-Z]`)
	badPhase     = regexp.MustCompile(`(?i)^(failed|error|invalid|pending|progressing|creating|provisioning|initializing|starting|updating|reconciling)$`)
)

// objectingCondition goes by Ready alone where there is one, since that sums up the others.
func objectingCondition(object *unstructured.Unstructured) string {
	conditions := conditionsOf(object)
	if i := slices.IndexFunc(conditions, func(c metav1.Condition) bool { return c.Type == "Ready" }); i >= 0 {
		conditions = conditions[i : i+1]
		if observed := conditions[0].ObservedGeneration; observed > 0 && observed < object.GetGeneration() {
			return fmt.Sprintf("its condition Ready is for generation %d, not %d", observed, object.GetGeneration())
		}
	}
	for _, condition := range conditions {
		isTrue := condition.Status == metav1.ConditionTrue
		objects := goodWhenTrue.MatchString(condition.Type) && !isTrue || badWhenTrue.MatchString(condition.Type) && isTrue
		if objects && !negated.MatchString(condition.Type) {
			return describeCondition(condition)
		}
	}
	return ""
}

func conditionsOf(object *unstructured.Unstructured) (conditions []metav1.Condition) {
	items, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range items {
		var condition metav1.Condition
		if fields, ok := item.(map[string]any); ok && runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &condition) == nil {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

func describeCondition(condition metav1.Condition) string {
	text := fmt.Sprintf("its condition %s is %s", condition.Type, condition.Status)
	if words := strings.Trim(condition.Reason+": "+condition.Message, ": "); words != "" {
		text += " (" + words + ")"
	}
	return text
}

func objectingPhase(object *unstructured.Unstructured) string {
	for _, field := range []string{"phase", "state"} {
		if value, _, _ := unstructured.NestedString(object.Object, "status", field); badPhase.MatchString(value) {
			return fmt.Sprintf("its status.%s is %s", field, value)
		}
	}
	return ""
}
