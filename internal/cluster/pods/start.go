package pods

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

const (
	// startTimeout covers a large image, and a node that an autoscaler has to add.
	startTimeout = 10 * time.Minute
	// warningTimeout is for a cause that may pass, such as a Secret that is still being issued.
	warningTimeout = 30 * time.Second
	// A warning is shown once it has lasted for warningDelay.
	warningDelay = 3 * time.Second
)

// Start is a wait for pods to run.
type Start struct {
	// Done says what is still missing, or returns nil. A kube.Final error ends the wait.
	Done func(context.Context, []corev1.Pod) error
	// Owners are the workloads, whose Events say why there is no pod.
	Owners []types.UID
	// Elastic says that room for a pod may yet come.
	Elastic bool
	// Helped, if set, reports whether a Job outside the group is at work.
	Helped   func() bool
	Progress func(line string)
}

// Stuck is a pod that will not start.
type Stuck struct{ Cause string }

func (s Stuck) Error() string { return s.Cause }

// Await returns once the start is done, or with Stuck as soon as it is known that it will not be.
func (g *Group) Await(ctx context.Context, start Start) error {
	var since time.Time
	var shown bool
	return kube.Eventually(ctx, startTimeout, func(ctx context.Context) error {
		pods, err := g.List(ctx)
		if err != nil {
			return err
		}
		missing := start.Done(ctx, pods)
		if missing == nil || kube.IsFinal(missing) {
			return missing
		}
		if cause := waitingFor(pods, "cannot pull", pullFailures); cause != "" {
			return kube.Final(Stuck{cause})
		}

		cause, unscheduled := waitingFor(pods, "cannot run", creationFailures), false
		if cause == "" {
			cause, unscheduled = g.latestWarning(ctx, pods, start.Owners)
		}
		if cause == "" {
			since, shown = time.Time{}, false
			return missing
		}
		if since.IsZero() {
			since = time.Now()
		}
		// A Job that is at work may be making what the others lack.
		mayPass := start.Elastic && unscheduled || slices.ContainsFunc(pods, isBusyJob) || start.Helped != nil && start.Helped()
		switch lasted := time.Since(since); {
		case permanent.MatchString(cause), lasted > warningTimeout && !mayPass:
			return kube.Final(Stuck{cause})
		case lasted > warningDelay && !shown && (!mayPass || lasted > warningTimeout):
			shown = true
			start.Progress("waiting  " + cause)
		}
		return errors.New(cause)
	})
}

func isBusyJob(pod corev1.Pod) bool {
	return pod.Spec.RestartPolicy != corev1.RestartPolicyAlways && pod.Spec.NodeName != "" && pod.Status.Phase != corev1.PodSucceeded &&
		pod.Status.Phase != corev1.PodFailed && metav1.GetControllerOf(&pod) != nil
}

var (
	pullFailures     = []string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}
	creationFailures = []string{"CreateContainerConfigError", "CreateContainerError"}
	// permanent matches the warnings that no wait can cure.
	permanent = regexp.MustCompile(`violates PodSecurity|has runAsNonRoot`)
)

// waitingFor words the state of the first container that waits for one of the reasons.
func waitingFor(pods []corev1.Pod, cannot string, reasons []string) string {
	for _, pod := range pods {
		for _, container := range statuses(pod) {
			if waiting := container.State.Waiting; waiting != nil && slices.Contains(reasons, waiting.Reason) {
				return fmt.Sprintf("pod %s/%s %s the image %s: %s", pod.Namespace, pod.Name, cannot, container.Image, waiting.Message)
			}
		}
	}
	return ""
}

// latestWarning words a warning that is the latest Event of a pending pod, of an owner, or of a Deployment's ReplicaSet.
func (g *Group) latestWarning(ctx context.Context, pods []corev1.Pod, owners []types.UID) (cause string, unscheduled bool) {
	latest := map[types.UID]*corev1.Event{}
	for _, owner := range owners {
		latest[owner] = nil
	}
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodPending {
			latest[pod.UID] = nil
		}
	}
	for _, namespace := range g.Namespaces {
		sets, setsErr := g.Client.AppsV1().ReplicaSets(namespace).List(ctx, metav1.ListOptions{LabelSelector: Label + "=" + g.Name})
		events, err := g.Client.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{})
		if err != nil || setsErr != nil {
			return "", false
		}
		for _, set := range sets.Items {
			latest[set.UID] = nil
		}
		for i, event := range events.Items {
			known, matters := latest[event.InvolvedObject.UID]
			if matters && (known == nil || kube.Revision(known.ResourceVersion) < kube.Revision(event.ResourceVersion)) {
				latest[event.InvolvedObject.UID] = &events.Items[i]
			}
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(latest)) {
		if event := latest[uid]; event != nil && event.Type == corev1.EventTypeWarning {
			about := event.InvolvedObject
			return fmt.Sprintf("%s %s/%s: %s", about.Kind, event.Namespace, about.Name, event.Message), event.Reason == "FailedScheduling"
		}
	}
	return "", false
}
