package profile

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/profile/filter"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// CRDKind is the kind of a CustomResourceDefinition.
var CRDKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// clusterScoped lists the built-in kinds with no namespace, so that a filter can be checked with no cluster.
var clusterScoped = []string{
	"APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
	"ClusterTrustBundle", "CustomResourceDefinition", "DeviceClass", "FlowSchema", "IPAddress", "IngressClass",
	"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Node",
	"PersistentVolume", "PriorityClass", "PriorityLevelConfiguration", "ResourceSlice", "RuntimeClass", "ServiceCIDR",
	"StorageClass", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	"ValidatingWebhookConfiguration", "VolumeAttachment", "VolumeAttributesClass",
}

// CRD returns the definition of a custom kind that the profile installs, or nil.
func (p *Profile) CRD(kind schema.GroupKind) *unstructured.Unstructured {
	for _, crd := range p.CRDs() {
		if Defines(crd, kind) {
			return crd
		}
	}
	return nil
}

// CRDs returns all that the profile installs.
func (p *Profile) CRDs() (crds []*unstructured.Unstructured) {
	objects := slices.Clone(p.Setup)
	for _, operator := range p.Operators() {
		objects = append(objects, operator.All()...)
	}
	for _, object := range objects {
		if object.GroupVersionKind().GroupKind() == CRDKind {
			crds = append(crds, object.Unstructured)
		}
	}
	return crds
}

// Defines reports whether the object is the CRD of that kind.
func Defines(object *unstructured.Unstructured, kind schema.GroupKind) bool {
	group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
	name, _, _ := unstructured.NestedString(object.Object, "spec", "names", "kind")
	return object.GroupVersionKind().GroupKind() == CRDKind && group == kind.Group && name == kind.Kind
}

// hookMayDefine reports whether the operator's chart has a pre-install Job or Pod, which may install the kind's CRD.
func (l *loader) hookMayDefine(kind schema.GroupVersionKind) bool {
	runsPods := func(hook yamlfile.Object) bool { return workload.Is(hook.Unstructured) }
	return !scheme.Scheme.IsGroupRegistered(kind.Group) && slices.ContainsFunc(l.Operator.PreInstall, runsPods)
}

func (l *loader) scopeOf(object yamlfile.Object) (filter.Scope, error) {
	kind := object.GroupVersionKind()
	if crd := l.CRD(kind.GroupKind()); crd != nil {
		if scope, _, _ := unstructured.NestedString(crd.Object, "spec", "scope"); scope == "Cluster" {
			return filter.ClusterScoped, nil
		}
		return filter.Namespaced, nil
	}
	builtIn := scheme.Scheme.Recognizes(kind) || kind.Group == CRDKind.Group || kind.Group == "apiregistration.k8s.io"
	meant := yamlfile.Nearest(kind.Kind, slices.Sorted(maps.Keys(scheme.Scheme.KnownTypes(kind.GroupVersion()))))
	switch {
	case !builtIn && meant != "":
		return 0, object.Position.Errorf("%s has no kind %q; did you mean %q?", object.GetAPIVersion(), kind.Kind, meant)
	case !builtIn && l.hookMayDefine(kind):
		l.Operator.LeftToHooks = append(l.Operator.LeftToHooks, object)
		return filter.Namespaced, nil
	case !builtIn:
		return 0, object.Position.Errorf("%s %s is not built in, and no file under `setup` defines it, nor does the operator ship it; add its CRD there",
			object.GetAPIVersion(), kind.Kind)
	case kind.Kind == "Namespace":
		return filter.IsNamespace, nil
	case slices.Contains(clusterScoped, kind.Kind):
		return filter.ClusterScoped, nil
	}
	return filter.Namespaced, nil
}
