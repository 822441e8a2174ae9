// Package pods looks after a set of pods: it keeps their logs, and says why one does not run.
package pods

import (
	"bufio"
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
)

// Label marks the pods of a Group with its Name.
const Label = "handsoff.test/pods"

// Group is the pods with one value of Label.
type Group struct {
	Client     kubernetes.Interface
	Name       string
	Namespaces []string
	Log        *logs.Log

	// followed holds the id of each container whose log is being copied.
	followed  sync.Map
	following sync.WaitGroup
}

// List returns the pods, and from then on copies the log of each container that has started.
func (g *Group) List(ctx context.Context) ([]corev1.Pod, error) {
	var all []corev1.Pod
	for _, namespace := range g.Namespaces {
		list, err := g.Client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: Label + "=" + g.Name})
		if err != nil {
			return nil, err
		}
		all = append(all, list.Items...)
	}
	for _, pod := range all {
		for _, container := range statuses(pod) {
			if container.ContainerID == "" {
				continue
			}
			if _, known := g.followed.LoadOrStore(container.ContainerID, true); !known {
				// The stream ends with the container, whose last lines come after the run's context has ended.
				g.following.Go(func() { g.follow(context.WithoutCancel(ctx), pod, container) })
			}
		}
	}
	return all, nil
}

// longestLine is where a line is broken. A secret is masked only if it stays in one piece.
const longestLine = 1 << 20

func (g *Group) follow(ctx context.Context, pod corev1.Pod, container corev1.ContainerStatus) {
	stream, err := g.Client.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name, Follow: true}).Stream(ctx)
	if err != nil {
		// The next List tries again.
		g.followed.Delete(container.ContainerID)
		return
	}
	defer stream.Close()
	for lines := bufio.NewReaderSize(stream, longestLine); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		g.Log.WriteLine(pod.Name+"/"+container.Name, line)
	}
}

// drainTimeout bounds the wait for logs whose containers have ended.
const drainTimeout = 2 * time.Second

// Drain waits for the logs of pods that are gone.
func (g *Group) Drain() {
	drained := make(chan struct{})
	go func() {
		g.following.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(drainTimeout):
	}
}

func statuses(pod corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}
