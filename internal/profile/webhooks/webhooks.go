// Package webhooks finds the admission and conversion webhooks in an operator's manifests, and the containers that serve them.
package webhooks

import (
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// Change may alter how the API server calls the webhook of that name, or have the webhook removed.
type Change func(name string, config *admissionv1.WebhookClientConfig) (keep bool)

// Edit applies the change to each webhook of a configuration or a CRD. It leaves any other object alone.
func Edit(object *unstructured.Unstructured, change Change) error {
	switch object.GroupVersionKind().GroupKind().String() {
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		return editAdmission(object, change)
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return editConversion(object, change)
	}
	return nil
}

// In lists how each of the objects' webhooks is called.
func In(objects []yamlfile.Object) (configs []admissionv1.WebhookClientConfig, err error) {
	for _, object := range objects {
		err := Edit(object.DeepCopy(), func(_ string, config *admissionv1.WebhookClientConfig) bool {
			configs = append(configs, *config)
			return true
		})
		if err != nil {
			return nil, object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
		}
	}
	return configs, nil
}

func editAdmission(configuration *unstructured.Unstructured, change Change) error {
	all, _ := configuration.Object["webhooks"].([]any)
	var kept []any
	for _, entry := range all {
		webhook, ok := entry.(map[string]any)
		if !ok {
			return fmt.Errorf("%v is no webhook", entry)
		}
		keep, err := editClientConfig(webhook, fmt.Sprint(webhook["name"]), change)
		if err != nil {
			return err
		}
		if keep {
			kept = append(kept, webhook)
		}
	}
	configuration.Object["webhooks"] = kept
	return nil
}

func editConversion(crd *unstructured.Unstructured, change Change) error {
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "conversion", "webhook")
	webhook, ok := field.(map[string]any)
	if !ok {
		return nil
	}
	keep, err := editClientConfig(webhook, "the conversion of "+crd.GetName(), change)
	if !keep {
		unstructured.RemoveNestedField(crd.Object, "spec", "conversion")
	}
	return err
}

// editClientConfig serves both kinds of webhook, since a CRD's clientConfig has the same fields.
func editClientConfig(webhook map[string]any, name string, change Change) (keep bool, err error) {
	content, _ := webhook["clientConfig"].(map[string]any)
	// Manifests hold all sorts of placeholders there, which need not be base64.
	delete(content, "caBundle")
	config := &admissionv1.WebhookClientConfig{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(content, config); err != nil {
		return false, fmt.Errorf("the clientConfig of %s: %w", name, err)
	}
	keep = change(name, config)
	webhook["clientConfig"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(config)
	return keep, err
}
