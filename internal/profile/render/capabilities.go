package render

import (
	"path"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
)

// Capabilities is what a chart can ask about the cluster.
type Capabilities struct {
	// KubernetesVersion is such as 1.34, or v1.34.3-gke.100.
	KubernetesVersion string
	// APIVersions has each group/version, and each group/version/Kind.
	APIVersions []string
}

// Discover asks a cluster, as `helm install` does.
func Discover(client discovery.DiscoveryInterface) (Capabilities, error) {
	info, err := client.ServerVersion()
	if err != nil {
		return Capabilities{}, err
	}
	// An aggregated API that is down does not stop Helm either.
	groups, lists, err := client.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return Capabilities{}, err
	}
	var served []string
	for _, group := range groups {
		for _, each := range group.Versions {
			served = append(served, each.GroupVersion)
		}
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			served = append(served, path.Join(list.GroupVersion, resource.Kind))
		}
	}
	return Capabilities{KubernetesVersion: info.GitVersion, APIVersions: served}, nil
}

// Predict stands in for Discover before there is a cluster: it lists what that version serves by default, and the CRDs in setup.
func Predict(kubernetesVersion string, setup []yamlfile.Object) Capabilities {
	served := slices.Concat(
		entries(apiextensionsv1.SchemeGroupVersion.WithKind(crdKind)),
		entries(schema.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}),
		servedByCRDs(setup),
	)
	server := version.MustParseGeneric(kubernetesVersion)
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if object, ok := reflect.New(goType).Interface().(metav1.Object); ok && servedByDefault(kind, object, server) {
			served = append(served, entries(kind)...)
		}
	}
	slices.Sort(served)
	return Capabilities{KubernetesVersion: kubernetesVersion, APIVersions: slices.Compact(served)}
}

// The types of k8s.io/api know the releases that added and removed them.
type (
	introduced interface{ APILifecycleIntroduced() (major, minor int) }
	removed    interface{ APILifecycleRemoved() (major, minor int) }
)

// betasOffSince is the minor version from which a new beta API has to be switched on.
const betasOffSince = 24

// notResources have metadata, and no path of their own in their group.
var notResources = []string{"Eviction", "RangeAllocation", "Scale", "TokenRequest"}

func servedByDefault(kind schema.GroupVersionKind, object metav1.Object, server *version.Version) bool {
	lifecycle, known := object.(introduced)
	if !known || slices.Contains(notResources, kind.Kind) {
		return false
	}
	_, first := lifecycle.APILifecycleIntroduced()
	if int(server.Minor()) < first {
		return false
	}
	prerelease, isPrerelease := object.(removed)
	if !isPrerelease {
		return true
	}
	_, gone := prerelease.APILifecycleRemoved()
	return strings.Contains(kind.Version, "beta") && first < betasOffSince && int(server.Minor()) < gone
}

const crdKind = "CustomResourceDefinition"

func servedByCRDs(objects []yamlfile.Object) []string {
	var served []string
	for _, object := range objects {
		var crd apiextensionsv1.CustomResourceDefinition
		if object.GetKind() != crdKind || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd) != nil {
			continue
		}
		for _, each := range crd.Spec.Versions {
			if each.Served {
				served = append(served, entries(schema.GroupVersionKind{Group: crd.Spec.Group, Version: each.Name, Kind: crd.Spec.Names.Kind})...)
			}
		}
	}
	return served
}

func entries(kind schema.GroupVersionKind) []string {
	return []string{kind.GroupVersion().String(), path.Join(kind.GroupVersion().String(), kind.Kind)}
}
