package node

import (
	"context"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// balanceLoad gives an address to each LoadBalancer Service that has none.
func balanceLoad(ctx context.Context, client kubernetes.Interface, log *log.Logger) {
	services := newController[*corev1.Service](client.CoreV1().RESTClient(), "services", log)
	addresses := newAddressPool(balancerNetworks, services.objects, balancerAddress)
	services.run(ctx, func(ctx context.Context, service *corev1.Service) error {
		balancer := &service.Status.LoadBalancer
		if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(balancer.Ingress) > 0 || service.DeletionTimestamp != nil {
			return nil
		}
		balancer.Ingress = []corev1.LoadBalancerIngress{{IP: addresses.take()}}
		_, err := client.CoreV1().Services(service.Namespace).UpdateStatus(ctx, service, metav1.UpdateOptions{})
		return err
	})
}

func balancerAddress(service *corev1.Service) string {
	if ingress := service.Status.LoadBalancer.Ingress; len(ingress) > 0 {
		return ingress[0].IP
	}
	return ""
}
