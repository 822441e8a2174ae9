package profile

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// NotWorking says why an object is not in its working state, or returns "". That takes a sign of it, and none against it.
func (w Watch) NotWorking(object *unstructured.Unstructured) string {
	if w.Ready != nil {
		return w.Ready.Violation(object)
	}
	return cmp.Or(objection(object), missingSign(object))
}

// kstatus knows only the conditions Ready, Reconciling and Stalled. Operators have more words for the same.
const (
	readyWords = `Ready|Available|Synced|Succeeded|Success|Successful|Reconciled|Provisioned|Healthy|Valid|Accepted`
	// A condition such as Complete is a sign when it is true, but may stay false while all is well.
	goodWords = readyWords + `|Applied|Deployed|Established|Programmed|Complete|Completed`
)

var (
	badUnlessTrue = regexp.MustCompile(`(` + readyWords + `)$`)
	badWhenTrue   = regexp.MustCompile(`(Failed|Failure|Error|Degraded|Stalled|Reconciling)$`)
	goodWhenTrue  = regexp.MustCompile(`(` + goodWords + `)$`)
	negated       = regexp.MustCompile(`(No|Not)[A-Z]`)
	badPhase      = regexp.MustCompile(`(?i)^(failed|error|invalid|pending|progressing|creating|provisioning|initializing|starting|updating|expanding|reconciling)$`)
	goodPhase     = regexp.MustCompile(`(?i)^(` + goodWords + `|Running|Active|Bound|Installed|Operational|Done|OK)$`)

	qualifiedPhase = regexp.MustCompile(`(Phase|State|Status|Stage)$`)
)

func hasOwnConventions(object *unstructured.Unstructured) bool {
	return status.GetLegacyConditionsFn(object) != nil
}

// objection says what in an object's status speaks against its working state.
func objection(object *unstructured.Unstructured) string {
	result, err := status.Compute(object)
	var verdict string
	// kstatus gives up on a status of an unusual shape, which says nothing against it.
	if err == nil && result.Status != status.CurrentStatus {
		verdict = cmp.Or(result.Message, string(result.Status))
	}
	if hasOwnConventions(object) {
		return verdict
	}
	if field, phase := phaseOf(object); badPhase.MatchString(phase) {
		verdict = cmp.Or(verdict, fmt.Sprintf("its status.%s is %s", field, phase))
	}
	return cmp.Or(objectingCondition(object), verdict)
}

// missingSign goes by the most telling thing that a status has: Ready, a phase, other conditions, and else what it counts.
func missingSign(object *unstructured.Unstructured) string {
	conditions := conditionsOf(object)
	field, phase := phaseOf(object)
	showsWork := func(c metav1.Condition) bool {
		return c.Status == metav1.ConditionTrue && goodWhenTrue.MatchString(c.Type) && !negated.MatchString(c.Type)
	}
	isUnknown := func(c metav1.Condition) bool { return !badWhenTrue.MatchString(c.Type) }

	switch {
	case hasOwnConventions(object), meta.IsStatusConditionTrue(conditions, "Ready"), goodPhase.MatchString(phase):
		return ""
	case len(statusOf(object)) == 0:
		return ledger.NoStatus
	case phase != "":
		return fmt.Sprintf("its status.%s is %s, and handsoff does not know whether that means working", field, phase)
	case slices.ContainsFunc(conditions, showsWork):
		return ""
	case slices.ContainsFunc(conditions, isUnknown):
		return "handsoff knows none of its conditions to mean working"
	case countsWork(statusOf(object)):
		return ""
	}
	return "handsoff knows nothing in its status to mean working"
}

// countsWork takes a status with no phase and no conditions. The first of these fields that it has decides.
func countsWork(fields map[string]any) bool {
	for _, path := range []pointer.Pointer{"/ready", "/readyReplicas", "/availableReplicas", "/loadBalancer/ingress", "/observedGeneration"} {
		if value, found := path.Get(fields); found {
			return !reflect.ValueOf(value).IsZero()
		}
	}
	return false
}

func statusOf(object *unstructured.Unstructured) map[string]any {
	fields, _ := object.Object["status"].(map[string]any)
	return fields
}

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
		objects := badUnlessTrue.MatchString(condition.Type) && !isTrue || badWhenTrue.MatchString(condition.Type) && isTrue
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

// phaseOf returns the field that sums a status up in one word, and that word.
func phaseOf(object *unstructured.Unstructured) (field, phase string) {
	for _, name := range []string{"phase", "state", "status", "stage"} {
		value, _ := statusOf(object)[name].(string)
		// One that objects outranks another that does not.
		if phase == "" && value != "" || badPhase.MatchString(value) {
			field, phase = name, value
		}
	}
	if phase != "" || len(conditionsOf(object)) > 0 {
		return field, phase
	}
	// A field such as updateStatus may be about a detail, so it comes last, and can only object.
	for _, name := range slices.Sorted(maps.Keys(statusOf(object))) {
		if value, _ := statusOf(object)[name].(string); qualifiedPhase.MatchString(name) && badPhase.MatchString(value) {
			return name, value
		}
	}
	return "", ""
}
