package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http/httptest"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// serveWebhook annotates every new ConfigMap on admission, with no objectSelector.
func serveWebhook(ctx context.Context, o *operator) error {
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, request admission.Request) admission.Response {
		object := &unstructured.Unstructured{}
		if err := json.Unmarshal(request.Object.Raw, object); err != nil {
			return admission.Denied(err.Error())
		}
		_ = unstructured.SetNestedField(object.Object, "true", "metadata", "annotations", o.prefix+"/admitted")
		return admission.PatchResponseFromRaw(request.Object.Raw, []byte(toJSON(object)))
	})})

	configuration := &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: o.prefix},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name: "stamp.demo.example", AdmissionReviewVersions: []string{"v1"},
			SideEffects: new(admissionv1.SideEffectClassNone), FailurePolicy: new(admissionv1.Ignore),
			ClientConfig: admissionv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
			}},
		}},
	}
	if err := o.Delete(ctx, configuration.DeepCopy()); client.IgnoreNotFound(err) != nil {
		return err
	}
	return o.Create(ctx, configuration)
}
