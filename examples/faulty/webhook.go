package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// admitter may change an object, or give a reason to deny it.
type admitter func(context.Context, *operator, *unstructured.Unstructured) (denial string)

func markEverything(_ context.Context, o *operator, object *unstructured.Unstructured) string {
	_ = unstructured.SetNestedField(object.Object, "true", "metadata", "annotations", o.prefix+"/admitted")
	return ""
}

// markMatches also denies a label that it cannot read as yes or no.
func markMatches(ctx context.Context, o *operator, object *unstructured.Unstructured) string {
	if o.filter.matches(ctx, o, object) {
		return markEverything(ctx, o, object)
	}
	for key := range o.filter.labels {
		if value, given := object.GetLabels()[key]; given && !slices.Contains([]string{"true", "false"}, value) {
			return key + " must be true or false"
		}
	}
	return ""
}

func (admit admitter) handler(o *operator) http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		object := &unstructured.Unstructured{}
		if err := json.Unmarshal(request.Object.Raw, object); err != nil {
			return admission.Denied(err.Error())
		}
		if denial := admit(ctx, o, object); denial != "" {
			return admission.Denied(denial)
		}
		return admission.PatchResponseFromRaw(request.Object.Raw, []byte(toJSON(object)))
	})}
}

// serveInPod answers the webhooks that are shipped with the operator. What no variable sets is as controller-runtime has it.
func (admit admitter) serveInPod(ctx context.Context, o *operator) error {
	port, _ := strconv.Atoi(os.Getenv("WEBHOOK_PORT"))
	server := webhook.NewServer(webhook.Options{Host: os.Getenv("POD_IP"), Port: port, CertDir: os.Getenv("CERT_DIR")})
	server.Register("/", admit.handler(o))
	server.Register("/convert", http.HandlerFunc(convert))
	go func() {
		if err := server.Start(ctx); err != nil {
			log.Fatal(err)
		}
	}()
	return nil
}

// serveWebhook annotates every new ConfigMap on admission, with no objectSelector.
func serveWebhook(ctx context.Context, o *operator) error {
	server := httptest.NewTLSServer(admitter(markEverything).handler(o))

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
