package pods

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Running reports whether every container has started. Readiness is no sign: a standby may never be ready.
func Running(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && len(pod.Status.ContainerStatuses) > 0 &&
		!slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool { return container.State.Running == nil })
}

// Death is how a pod, or one of its containers, ended.
type Death struct {
	// Detail is such as "exit status 1 of container manager in pod a/b".
	Detail  string
	LogTail string
}

// Death returns nil for a pod that is alive, or has yet to start.
func (g *Group) Death(ctx context.Context, pod corev1.Pod) *Death {
	where := "pod " + pod.Namespace + "/" + pod.Name
	for _, container := range statuses(pod) {
		ended := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		if ended == nil || ended.ExitCode == 0 && runsOnce(pod, container.Name) {
			continue
		}
		detail := fmt.Sprintf("exit status %d of container %s in %s", ended.ExitCode, container.Name, where)
		if ended.Reason != "Error" && ended.Reason != "Completed" {
			detail += ": " + strings.TrimSpace(ended.Reason+" "+ended.Message)
		}
		return &Death{Detail: detail, LogTail: g.tail(ctx, pod, container)}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return &Death{Detail: fmt.Sprintf("%s failed: %s %s", where, pod.Status.Reason, pod.Status.Message)}
	}
	return nil
}

// runsOnce reports whether it is an init container, and no sidecar.
func runsOnce(pod corev1.Pod, name string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(container corev1.Container) bool {
		return container.Name == name && container.RestartPolicy == nil
	})
}

// tailLines reaches the cause of a crash above the stack of every goroutine. It also holds a whole private key, which can be masked only whole.
const tailLines = 50_000

func (g *Group) tail(ctx context.Context, pod corev1.Pod, container corev1.ContainerStatus) string {
	// The kubelet may have started it again since the pod was read, or not yet.
	restarted := container.State.Running != nil || container.RestartCount > 0 && container.State.Terminated == nil
	for _, previous := range []bool{restarted, !restarted} {
		options := &corev1.PodLogOptions{Container: container.Name, Previous: previous, TailLines: new(int64(tailLines))}
		if text, err := g.Client.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx); err == nil && len(text) > 0 {
			return g.Log.TailOf(text)
		}
	}
	return ""
}
