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
	"strings"

	admissionreview "k8s.io/api/admission/v1"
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

// onDecoys leaves matches, and what belongs to no copy of the sample, as they are.
func onDecoys(change func(*unstructured.Unstructured)) admitter {
	return func(ctx context.Context, o *operator, object *unstructured.Unstructured) string {
		if _, isSample := object.Object["data"]; isSample && !o.filter.matches(ctx, o, object) && strings.HasPrefix(object.GetName(), "sample") {
			change(object)
		}
		return ""
	}
}

func addSidecar(_ context.Context, _ *operator, object *unstructured.Unstructured) string {
	if containers, isPod, _ := unstructured.NestedSlice(object.Object, "spec", "containers"); isPod && object.GetUID() == "" {
		sidecar := map[string]any{"name": "sidecar", "image": "example.invalid/sidecar"}
		_ = unstructured.SetNestedSlice(object.Object, append(containers, sidecar), "spec", "containers")
	}
	return ""
}

// overrideDefault sets a field that the API server would have filled in.
func overrideDefault(_ context.Context, _ *operator, object *unstructured.Unstructured) string {
	if object.GetKind() == "Pod" && object.GetUID() == "" {
		_ = unstructured.SetNestedField(object.Object, "Default", "spec", "dnsPolicy")
	}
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

// webhookTraits register a webhook of their own, but for those that start with "shipped".
var webhookTraits = map[string]trait{
	"webhook":                   {start: register(admitter(markEverything).handler, "configmaps")},
	"webhook-marks-matches":     {start: register(admitter(markMatchesOnly).handler, "configmaps", "pods", "services")},
	"webhook-adds-sidecar":      {start: register(admitter(addSidecar).handler, "pods")},
	"webhook-overrides-default": {start: register(admitter(overrideDefault).handler, "pods")},
	"webhook-drops-data":        {start: register(onDecoys(dropData).handler, "configmaps")},
	"webhook-acts-on-update":    {start: register(onDecoys(dropDataOnUpdate).handler, "configmaps")},
	"webhook-breaks":            {start: register(failOnDecoys, "configmaps")},

	"shipped-webhook":         {start: admitter(markEverything).serveInPod},
	"shipped-webhook-sidecar": {start: admitter(addSidecar).serveInPod},
	"shipped-webhook-hangs":   {start: admitter(hangOnDeletion).serveInPod},
}

func markMatchesOnly(ctx context.Context, o *operator, object *unstructured.Unstructured) string {
	_ = markMatches(ctx, o, object)
	return ""
}

func dropData(object *unstructured.Unstructured) { object.Object["data"] = map[string]any{} }

func dropDataOnUpdate(object *unstructured.Unstructured) {
	if object.GetUID() != "" {
		dropData(object)
	}
}

// failOnDecoys answers only for matches, and for dry runs.
func failOnDecoys(o *operator) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		var review admissionreview.AdmissionReview
		object := &unstructured.Unstructured{}
		if json.NewDecoder(request.Body).Decode(&review) != nil || object.UnmarshalJSON(review.Request.Object.Raw) != nil ||
			!*review.Request.DryRun && !o.filter.matches(request.Context(), o, object) {
			http.Error(response, "no such label", http.StatusInternalServerError)
			return
		}
		review.Response = &admissionreview.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		response.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(response).Encode(review)
	})
}

func hangOnDeletion(ctx context.Context, _ *operator, object *unstructured.Unstructured) string {
	if object.GetDeletionTimestamp() != nil {
		<-ctx.Done()
	}
	return ""
}

// register serves a webhook for some of the core resources, with no objectSelector.
func register(handler func(*operator) http.Handler, resources ...string) func(context.Context, *operator) error {
	return func(ctx context.Context, o *operator) error {
		server := httptest.NewTLSServer(handler(o))
		configuration := &admissionv1.MutatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Name: o.prefix},
			Webhooks: []admissionv1.MutatingWebhook{{
				Name: "stamp.demo.example", AdmissionReviewVersions: []string{"v1"},
				SideEffects: new(admissionv1.SideEffectClassNone), FailurePolicy: new(admissionv1.Ignore),
				ClientConfig: admissionv1.WebhookClientConfig{
					URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
				},
				Rules: []admissionv1.RuleWithOperations{{
					Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
					Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: resources},
				}},
			}},
		}
		if err := o.Delete(ctx, configuration.DeepCopy()); client.IgnoreNotFound(err) != nil {
			return err
		}
		return o.Create(ctx, configuration)
	}
}
