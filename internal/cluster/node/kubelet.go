package node

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// kubelet runs each bound pod, whichever node that names. Every write is for one uid, as a pod's name may pass to another.
type kubelet struct {
	client    kubernetes.Interface
	addresses *addressPool[*corev1.Pod]
	now       func() time.Time
	agents    agents
}

func podAddress(pod *corev1.Pod) string { return pod.Status.PodIP }

// sync takes one step in a pod's life. Its write brings the pod back for the next.
func (k kubelet) sync(ctx context.Context, pod *corev1.Pod) error {
	if pod.Spec.NodeName == "" {
		return nil
	}
	before := pod.Status.DeepCopy()
	isDeleted := pod.DeletionTimestamp != nil
	switch {
	case isKeptOff(pod.Spec) || hasEnded(pod):
	case isDeleted && len(pod.Finalizers) == 0:
		// It is about to go, so nobody would read its status.
	case isDeleted:
		setStatus(pod, corev1.PodSucceeded, metav1.NewTime(k.now()))
	case belongsToJob(pod) && pod.Status.Phase == corev1.PodRunning:
		phase, err := k.endOfJobsIn(ctx, pod.Namespace)
		if err != nil {
			return err
		}
		setStatus(pod, phase, metav1.NewTime(k.now()))
	default:
		k.assignAddress(pod)
		for _, agent := range k.agents.in(pod) {
			for _, condition := range agent.Conditions {
				setCondition(&pod.Status, corev1.PodConditionType(condition), true, "", metav1.NewTime(k.now()))
			}
		}
		setStatus(pod, corev1.PodRunning, metav1.NewTime(k.now()))
	}

	pods := k.client.CoreV1().Pods(pod.Namespace)
	if !equality.Semantic.DeepEqual(before, &pod.Status) {
		_, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
		return err
	}
	if unmarked := pod.ObjectMeta.DeepCopy(); !isDeleted && pod.Status.Phase == corev1.PodRunning {
		if k.mark(ctx, pod); !equality.Semantic.DeepEqual(unmarked, &pod.ObjectMeta) {
			_, err := pods.Update(ctx, pod, metav1.UpdateOptions{})
			return err
		}
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 0 {
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		})
	}
	return nil
}

func (k kubelet) endOfJobsIn(ctx context.Context, name string) (corev1.PodPhase, error) {
	namespace, err := k.client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	if err == nil && metav1.HasAnnotation(namespace.ObjectMeta, FailingAnnotation) {
		return corev1.PodFailed, nil
	}
	return corev1.PodSucceeded, err
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// belongsToJob decides which pods complete. restartPolicy would not do: some operators' servers have Never.
func belongsToJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.APIVersion == "batch/v1" && owner.Kind == "Job"
}

func (k kubelet) assignAddress(pod *corev1.Pod) {
	status := &pod.Status
	if status.HostIP == "" {
		status.HostIP, status.HostIPs = hostAddress, []corev1.HostIP{{IP: hostAddress}}
	}
	if status.PodIP != "" {
		return
	}
	status.PodIP = status.HostIP
	if !pod.Spec.HostNetwork {
		status.PodIP = k.addresses.take()
	}
	status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
}
