package proposal

import (
	"fmt"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/commands/init/sample"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

var (
	conditionColumn = regexp.MustCompile(`^\.status\.conditions\[\?\(@\.type ?== ?["'](\w+)["']\)]\.status$`)
	workingValue    = regexp.MustCompile(`(?i)^"(ready|running|available|active|healthy|succeeded)"$`)
)

// readyHint guesses a `ready` expression from what kubectl would print for the kind, and from its status's schema.
func (p *Proposal) readyHint(kind schema.GroupVersionKind) string {
	crd := p.project.CRD(kind.GroupKind())
	if crd == nil {
		return `object.metadata.annotations["example.com/state"] == "done"`
	}
	var status apiextensionsv1.JSONSchemaProps
	if props := sample.Schema(crd, kind.Version); props != nil {
		status = props.Properties["status"]
	}
	columns := columnsOf(crd, kind.Version)
	var printed []string
	for _, column := range columns {
		if match := conditionColumn.FindStringSubmatch(column); match != nil {
			printed = append(printed, match[1])
		}
	}
	if len(printed) > 0 {
		return profile.ConditionIsTrue(printed[max(0, slices.Index(printed, "Ready"))])
	}
	_, hasConditions := status.Properties["conditions"]
	for _, name := range []string{"phase", "state"} {
		field, exists := status.Properties[name]
		if i := slices.IndexFunc(field.Enum, func(value apiextensionsv1.JSON) bool { return workingValue.Match(value.Raw) }); i >= 0 {
			return fmt.Sprintf("object.status.%s == %s", name, field.Enum[i].Raw)
		}
		if exists && (!hasConditions || slices.Contains(columns, ".status."+name)) {
			return fmt.Sprintf(`object.status.%s.matches("(?i)^(ready|running)$")`, name)
		}
	}
	return profile.ConditionIsTrue("Ready")
}

// reportsProgress tells a custom kind that the operator works on from one that only configures another.
func (p *Proposal) reportsProgress(kind schema.GroupVersionKind) bool {
	props := sample.Schema(p.project.CRD(kind.GroupKind()), kind.Version)
	return props != nil && slices.ContainsFunc([]string{"conditions", "phase", "state"}, func(name string) bool {
		_, exists := props.Properties["status"].Properties[name]
		return exists
	})
}

func columnsOf(crd *apiextensionsv1.CustomResourceDefinition, version string) (paths []string) {
	for _, each := range crd.Spec.Versions {
		for _, column := range each.AdditionalPrinterColumns {
			if each.Name == version {
				paths = append(paths, column.JSONPath)
			}
		}
	}
	return paths
}
