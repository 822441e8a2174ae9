// Package kube is the harness's own access to the cluster, which does not pass the recorder.
package kube

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient/k8s/resources"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Manager is the harness's name in managedFields.
const Manager = "handsoff"

// Client holds the views of one connection.
type Client struct {
	client.Client
	Resources *resources.Resources
	// These three send each request once. The two above wait out a webhook that does not answer.
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	Typed    kubernetes.Interface
	Config   *rest.Config
}

// NewClient connects with no rate limit, since the harness's pace is set by the operator's.
// giveUp reports whether a webhook is no longer worth waiting for.
func NewClient(config *rest.Config, giveUp func() bool) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent, config.WarningHandler = -1, Manager, rest.NoWarnings{}
	retrying := rest.CopyConfig(config)
	retrying.Wrap(func(next http.RoundTripper) http.RoundTripper { return webhookRetrier{next, giveUp} })

	c := &Client{Config: config}
	var errs [4]error
	c.Resources, errs[0] = resources.New(retrying)
	c.Dynamic, errs[1] = dynamic.NewForConfig(config)
	c.Metadata, errs[2] = metadata.NewForConfig(config)
	c.Typed, errs[3] = kubernetes.NewForConfig(config)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	c.Client = c.Resources.GetControllerRuntimeClient()
	return c, nil
}

// ServerVersion returns the API server's, such as v1.34.3.
func ServerVersion(ctx context.Context, config *rest.Config) (string, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return "", err
	}
	info, err := client.ServerVersionWithContext(ctx)
	if err != nil {
		return "", err
	}
	return info.GitVersion, nil
}

// Locate returns an object's resource, and whether that has namespaces.
func (c *Client) Locate(kind schema.GroupVersionKind) (resource schema.GroupVersionResource, namespaced bool, err error) {
	mapping, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return resource, false, err
	}
	return mapping.Resource, mapping.Scope.Name() == meta.RESTScopeNameNamespace, nil
}

// Ref names an object for the ledger.
func Ref(resource schema.GroupVersionResource, object *unstructured.Unstructured) ledger.Ref {
	return ledger.Ref{Group: resource.Group, Resource: resource.Resource, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Revision reads a resourceVersion as the number that it is on any etcd-backed server, or 0.
func Revision(resourceVersion string) uint64 {
	revision, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return revision
}

// New returns an object with nothing but its identity.
func New(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// WriteKubeconfig writes a file with one context, readable by this user alone.
func WriteKubeconfig(path, server string, ca []byte, token, namespace string) error {
	const name = "handsoff"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path)
}
