package controller

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	appsac "k8s.io/client-go/applyconfigurations/apps/v1"
	autoscalingac "k8s.io/client-go/applyconfigurations/autoscaling/v2"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"
	metaac "k8s.io/client-go/applyconfigurations/meta/v1"

	sitesv1 "github.com/handsoff-e2e/handsoff/examples/sites/api/v1"
)

const (
	// siteLabel holds the uid of the Site that an object was made for.
	siteLabel = "sites.example/site"
	// routesNamespace is where the cluster's proxy looks for routes.
	routesNamespace = "sites-system"
)

// child is an object to apply.
type child interface {
	runtime.ApplyConfiguration
	GetAPIVersion() *string
	GetKind() *string
	GetNamespace() *string
	GetName() *string
}

func childrenOf(site *sitesv1.Site, secret *corev1.Secret) []child {
	page := coreac.ConfigMap(site.Name, site.Namespace).WithLabels(labelsOf(site)).WithOwnerReferences(ownerOf(site)).
		WithData(map[string]string{"index.html": site.Spec.Content})

	service := coreac.Service(site.Name, site.Namespace).WithLabels(labelsOf(site)).WithOwnerReferences(ownerOf(site)).
		WithSpec(coreac.ServiceSpec().WithSelector(labelsOf(site)).WithPorts(coreac.ServicePort().WithPort(8080)))

	target := autoscalingac.CrossVersionObjectReference().WithAPIVersion("apps/v1").WithKind("Deployment").WithName(site.Name)
	autoscaler := autoscalingac.HorizontalPodAutoscaler(site.Name, site.Namespace).WithLabels(labelsOf(site)).WithOwnerReferences(ownerOf(site)).
		WithSpec(autoscalingac.HorizontalPodAutoscalerSpec().WithScaleTargetRef(target).WithMaxReplicas(site.Spec.MaxReplicas))

	host := site.Name + "." + site.Namespace
	route := coreac.ConfigMap(host, routesNamespace).WithLabels(labelsOf(site)).
		WithData(map[string]string{"backend": host + ".svc:8080"})

	return []child{page, deploymentOf(site, secret), service, autoscaler, route}
}

// deploymentOf leaves the replicas to the autoscaler. The hash restarts the pods when the password changes.
func deploymentOf(site *sitesv1.Site, secret *corev1.Secret) *appsac.DeploymentApplyConfiguration {
	server := coreac.Container().WithName("server").WithImage("registry.example/page-server:1").
		WithEnvFrom(coreac.EnvFromSource().WithSecretRef(coreac.SecretEnvSource().WithName(site.Spec.SecretName))).
		WithVolumeMounts(coreac.VolumeMount().WithName("page").WithMountPath("/srv"))
	page := coreac.Volume().WithName("page").WithConfigMap(coreac.ConfigMapVolumeSource().WithName(site.Name))
	hash := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, secret.UID, secret.Data)))

	template := coreac.PodTemplateSpec().WithLabels(labelsOf(site)).
		WithAnnotations(map[string]string{"sites.example/secret-hash": hash}).
		WithSpec(coreac.PodSpec().WithContainers(server).WithVolumes(page))
	return appsac.Deployment(site.Name, site.Namespace).WithLabels(labelsOf(site)).WithOwnerReferences(ownerOf(site)).
		WithSpec(appsac.DeploymentSpec().WithSelector(metaac.LabelSelector().WithMatchLabels(labelsOf(site))).WithTemplate(template))
}

// isUpToDate looks only at the wanted fields, so defaults and other writers' additions cause no write.
func isUpToDate(stored runtime.Object, wanted child) bool {
	has, storedErr := runtime.DefaultUnstructuredConverter.ToUnstructured(stored)
	needs, wantedErr := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	return storedErr == nil && wantedErr == nil && equality.Semantic.DeepDerivative(needs, has)
}

func labelsOf(site *sitesv1.Site) map[string]string {
	return map[string]string{siteLabel: string(site.UID)}
}

func belongsTo(site *sitesv1.Site, object metav1.Object) bool {
	return object.GetLabels()[siteLabel] == string(site.UID)
}

func ownerOf(site *sitesv1.Site) *metaac.OwnerReferenceApplyConfiguration {
	return metaac.OwnerReference().WithAPIVersion(sitesv1.GroupVersion.String()).WithKind("Site").
		WithName(site.Name).WithUID(site.UID).WithController(true)
}
