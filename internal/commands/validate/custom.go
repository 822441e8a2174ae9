package validate

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// schemaMistakes takes a custom resource through the API server's own steps. It has none to report if the schema is itself wrong.
func schemaMistakes(object *unstructured.Unstructured, version apiextensionsv1.CustomResourceDefinitionVersion) field.ErrorList {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	var props apiextensions.JSONSchemaProps
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil) != nil {
		return nil
	}
	structural, err := structuralschema.NewStructural(&props)
	if err != nil {
		return nil
	}
	validator, _, err := validation.NewSchemaValidator(&props)
	if err != nil {
		return nil
	}

	content := object.DeepCopy().Object
	pruning.Prune(content, structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(content, structural)
	defaulting.Default(content, structural)
	if version.Subresources != nil && version.Subresources.Status != nil {
		delete(content, "status")
	}
	if mistakes := validation.ValidateCustomResource(nil, content, validator); len(mistakes) > 0 {
		return mistakes
	}
	rules := cel.NewValidator(structural, true, celconfig.PerCallLimit)
	mistakes, _ := rules.Validate(context.Background(), nil, structural, content, nil, celconfig.RuntimeCELCostBudget)
	return mistakes
}

// mayMutate reports whether admission may fill in what an object of the group lacks.
func (s *expectedServer) mayMutate(group string) bool {
	return slices.ContainsFunc(s.stored, func(object yamlfile.Object) bool {
		if object.GetKind() != "MutatingWebhookConfiguration" {
			return object.GetKind() == "MutatingAdmissionPolicy"
		}
		var configuration admissionv1.MutatingWebhookConfiguration
		if decode(object.Unstructured, &configuration) != nil {
			return true
		}
		for _, webhook := range configuration.Webhooks {
			for _, rule := range webhook.Rules {
				if slices.Contains(rule.APIGroups, group) || slices.Contains(rule.APIGroups, "*") {
					return true
				}
			}
		}
		return false
	})
}

func keepWebhook(string, *admissionv1.WebhookClientConfig) bool { return true }
