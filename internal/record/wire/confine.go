package wire

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// conditionName is that of the matchCondition which Confine adds.
const conditionName = ledger.Domain + "/run"

// ActsOnAdmission reports whether the object is a webhook configuration or an admission policy.
func ActsOnAdmission(ref ledger.Ref) bool {
	return ref.Group == admissionv1.GroupName && !strings.HasSuffix(ref.Resource, "bindings")
}

// Confine adds a matchCondition to each webhook or policy that an object or a patch sets, and returns that as JSON.
func Confine(body []byte, isPatch bool, expression string) ([]byte, error) {
	text, err := asJSON(body)
	if err != nil {
		return nil, err
	}
	var parsed any
	if err := kjson.Unmarshal(text, &parsed); err != nil {
		return nil, err
	}
	switch parsed := parsed.(type) {
	case map[string]any:
		addCondition(parsed["webhooks"], expression)
		// A merge patch replaces a list that it names, and keeps one that it does not.
		spec, _ := parsed["spec"].(map[string]any)
		if _, named := spec["matchConditions"]; named || !isPatch {
			addCondition(parsed["spec"], expression)
		}
	case []any:
		for _, item := range parsed {
			operation, _ := item.(map[string]any)
			switch path, _ := operation["path"].(string); {
			case operation["op"] == "test":
			case path == "", strings.Contains(path, "/matchConditions"):
				return nil, errors.New("a JSON patch of matchConditions could remove " + conditionName)
			case holdsConditions.MatchString(path):
				addCondition(operation["value"], expression)
			}
		}
	}
	return json.Marshal(parsed)
}

// holdsConditions matches the path of all webhooks, of one webhook, and of a policy's spec.
var holdsConditions = regexp.MustCompile(`^/(webhooks(/[^/]+)?|spec)$`)

func asJSON(body []byte) ([]byte, error) {
	if _, isProtobuf := unwrap(body); !isProtobuf {
		return yaml.YAMLToJSON(body)
	}
	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if err != nil {
		return nil, err
	}
	return json.Marshal(object)
}

// addCondition takes a webhook, a list of them, or a policy's spec.
func addCondition(holder any, expression string) {
	switch holder := holder.(type) {
	case []any:
		for _, webhook := range holder {
			addCondition(webhook, expression)
		}
	case map[string]any:
		conditions, _ := holder["matchConditions"].([]any)
		conditions = slices.DeleteFunc(conditions, func(condition any) bool {
			fields, _ := condition.(map[string]any)
			return fields["name"] == conditionName
		})
		holder["matchConditions"] = append(conditions, map[string]any{"name": conditionName, "expression": expression})
	}
}
