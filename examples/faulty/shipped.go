package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// asShipped are habits of an operator that expects to run in a pod, from its own manifests.
var asShipped = map[string]trait{
	"in-cluster-only":    {start: connectInCluster},
	"logs-in-like-kopf":  {start: preferTokenFile},
	"defaulting-webhook": {start: admitter(defaultText).serveInPod},
	"own-certificate":    {start: issueCertificate},
	"reads-own-pod":      {start: readOwnPod},
}

func readOwnPod(ctx context.Context, o *operator) error {
	pod := &corev1.Pod{}
	if err := o.Get(ctx, client.ObjectKey{Namespace: os.Getenv("POD_NAMESPACE"), Name: os.Getenv("POD_NAME")}, pod); err != nil {
		return err
	}
	if string(pod.UID) != os.Getenv("POD_UID") || pod.Spec.NodeName != "" {
		return fmt.Errorf("the Pod %s is not this process", pod.Name)
	}
	return o.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: os.Getenv("DEPLOYMENT")}, &appsv1.Deployment{})
}

func connectInCluster(_ context.Context, o *operator) error {
	config, err := rest.InClusterConfig()
	if err != nil {
		return err
	}
	config.QPS = o.config.QPS
	return o.connect(config)
}

// preferTokenFile chooses as kopf does with no client library: a pod's token beats KUBECONFIG, and no variable says where to send it.
func preferTokenFile(_ context.Context, o *operator) error {
	const account = "/var/run/secrets/kubernetes.io/serviceaccount/"
	token, err := os.ReadFile(account + corev1.ServiceAccountTokenKey)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return o.connect(&rest.Config{
		Host: "https://kubernetes.default.svc", BearerToken: string(token), QPS: o.config.QPS,
		TLSClientConfig: rest.TLSClientConfig{CAFile: account + corev1.ServiceAccountRootCAKey},
	})
}

func defaultText(_ context.Context, _ *operator, object *unstructured.Unstructured) string {
	if _, given, _ := unstructured.NestedString(object.Object, "spec", "text"); !given {
		_ = unstructured.SetNestedField(object.Object, "default", "spec", "text")
	}
	return ""
}

// convert is the conversion webhook of a kind whose versions have the same fields.
func convert(response http.ResponseWriter, request *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(request.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(response, "no ConversionReview", http.StatusBadRequest)
		return
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		object := &unstructured.Unstructured{}
		_ = object.UnmarshalJSON(raw.Raw) // The API server has stored it.
		object.SetAPIVersion(review.Request.DesiredAPIVersion)
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: object})
	}
	response.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(response).Encode(review)
}

// issueCertificate does what cert-controller does: it fills the Secret that its pod mounts, and has the API server trust only that.
func issueCertificate(ctx context.Context, o *operator) error {
	namespace := os.Getenv("POD_NAMESPACE")
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "certificate"}}
	if err := o.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil || len(secret.Data) > 0 {
		return err
	}
	chain, key, err := cert.GenerateSelfSignedCertKey("faulty."+namespace+".svc", nil, nil)
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
	if err := o.Update(ctx, secret); err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": %s}]`, toJSON(chain))
	configuration := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "faulty"}}
	return o.Patch(ctx, configuration, client.RawPatch(types.JSONPatchType, patch))
}
