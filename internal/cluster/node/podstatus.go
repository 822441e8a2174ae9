package node

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// setStatus makes a pod Running, Succeeded or Failed. It changes nothing in one that is so already, and keeps what others have written.
func setStatus(pod *corev1.Pod, phase corev1.PodPhase, now metav1.Time) {
	status, runs := &pod.Status, phase == corev1.PodRunning
	status.Phase = phase
	status.StartTime = cmp.Or(status.StartTime, &now)
	// preserve/unknown plants this field where it is empty, to see whether an older client drops it.
	if status.ObservedGeneration != 0 {
		status.ObservedGeneration = pod.Generation
	}
	for _, container := range pod.Spec.InitContainers {
		isSidecar := container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
		current := setContainer(&status.InitContainerStatuses, pod, container, runs && isSidecar, now)
		// An init container that has completed counts as ready.
		current.Ready = current.Ready || !isSidecar
	}
	isReady, whyNot := runs, "PodCompleted"
	if runs && metav1.HasAnnotation(pod.ObjectMeta, FailingAnnotation) {
		isReady, whyNot = false, "ContainersNotReady"
	}
	for _, container := range pod.Spec.Containers {
		current := setContainer(&status.ContainerStatuses, pod, container, runs, now)
		current.Ready = isReady
		if phase == corev1.PodFailed {
			current.State.Terminated.Reason, current.State.Terminated.ExitCode = "Error", 1
		}
	}
	// A kubelet sorts these, but not the init containers.
	slices.SortFunc(status.ContainerStatuses, func(a, b corev1.ContainerStatus) int { return cmp.Compare(a.Name, b.Name) })

	setCondition(status, corev1.PodScheduled, true, "", now)
	setCondition(status, corev1.PodInitialized, true, "", now)
	setCondition(status, corev1.PodReadyToStartContainers, runs, "", now)
	setCondition(status, corev1.ContainersReady, isReady, whyNot, now)
	if isReady {
		setCondition(status, corev1.PodReady, passesReadinessGates(pod), "ReadinessGatesNotReady", now)
	} else {
		setCondition(status, corev1.PodReady, false, whyNot, now)
	}
}

// setContainer makes a container run or complete. A new image restarts it, and a resize may.
func setContainer(statuses *[]corev1.ContainerStatus, pod *corev1.Pod, container corev1.Container, runs bool, now metav1.Time) *corev1.ContainerStatus {
	i := slices.IndexFunc(*statuses, func(status corev1.ContainerStatus) bool { return status.Name == container.Name })
	if i < 0 {
		i = len(*statuses)
		*statuses = append(*statuses, corev1.ContainerStatus{Name: container.Name, Image: container.Image})
	}
	status := &(*statuses)[i]
	if runs && (status.Image != container.Image || resizeRestarts(container, status.Resources)) {
		status.Image, status.State = container.Image, corev1.ContainerState{}
		status.RestartCount++
	}
	status.Ready, status.Started = runs, &runs
	// The API server refuses to resize a pod whose node does not report these.
	status.Resources, status.AllocatedResources = &container.Resources, container.Resources.Requests
	status.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(status.Image)))
	status.ContainerID = fmt.Sprintf("simulated://%x", sha256.Sum256(fmt.Append(nil, pod.UID, container.Name, status.RestartCount)))
	switch {
	case runs && status.State.Running == nil:
		status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
	case !runs && status.State.Terminated == nil:
		status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			Reason: "Completed", StartedAt: *pod.Status.StartTime, FinishedAt: now,
		}}
	}
	return status
}

// resizeRestarts reports whether a resource has changed that the container cannot take while it runs.
func resizeRestarts(container corev1.Container, current *corev1.ResourceRequirements) bool {
	return current != nil && slices.ContainsFunc(container.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
		name, wanted := policy.ResourceName, container.Resources
		isSame := current.Requests[name].Equal(wanted.Requests[name]) && current.Limits[name].Equal(wanted.Limits[name])
		return !isSame && policy.RestartPolicy == corev1.RestartContainer
	})
}

// passesReadinessGates waits as a kubelet would, since opening a gate may be the operator's job.
func passesReadinessGates(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		i := conditionIndex(&pod.Status, gate.ConditionType)
		return i < 0 || pod.Status.Conditions[i].Status != corev1.ConditionTrue
	})
}

func conditionIndex(status *corev1.PodStatus, kind corev1.PodConditionType) int {
	return slices.IndexFunc(status.Conditions, func(condition corev1.PodCondition) bool { return condition.Type == kind })
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool, whyNot string, now metav1.Time) {
	wanted := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now}
	if !holds {
		wanted.Status, wanted.Reason = corev1.ConditionFalse, whyNot
	}
	switch i := conditionIndex(status, kind); {
	case i < 0:
		status.Conditions = append(status.Conditions, wanted)
	case status.Conditions[i].Status != wanted.Status:
		status.Conditions[i] = wanted
	}
}
