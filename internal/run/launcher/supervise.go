package launcher

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/pods"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	// A crash stays in a pod's status, so lookInterval decides only how soon it is seen.
	lookInterval = 500 * time.Millisecond
	lookTimeout  = 10 * time.Second
	// stopTimeout is what a kubelet gets beyond the grace period.
	stopTimeout = time.Minute
)

// watch records it if one of the pods, or a container in one, ends before Stop.
func (s *shipped) watch(ctx context.Context, running []corev1.Pod) {
	stop, stopped := make(chan struct{}), make(chan struct{})
	s.unwatch = func() {
		close(stop)
		<-stopped
	}
	go func() {
		defer close(stopped)
		for last := false; !last; {
			select {
			case <-stop:
				last = true
			case <-time.After(lookInterval):
			}
			if death := s.look(ctx, running); death != nil {
				s.recordDeath(death)
				return
			}
		}
	}()
}

func (s *shipped) look(ctx context.Context, running []corev1.Pod) *pods.Death {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	now, err := s.group.List(ctx)
	if err != nil {
		// Stop fails if the cluster stays out of reach.
		return nil
	}
	for _, was := range running {
		if !slices.ContainsFunc(now, func(pod corev1.Pod) bool { return pod.UID == was.UID && pod.DeletionTimestamp == nil }) {
			return &pods.Death{Detail: fmt.Sprintf("pod %s/%s was deleted", was.Namespace, was.Name), LogTail: s.group.Log.Tail()}
		}
	}
	return s.firstDeath(ctx, lasting(now))
}

func (s *shipped) firstDeath(ctx context.Context, all []corev1.Pod) *pods.Death {
	for _, pod := range all {
		if death := s.group.Death(ctx, pod); death != nil && pod.DeletionTimestamp == nil {
			return death
		}
	}
	return nil
}

func (s *shipped) recordDeath(death *pods.Death) {
	s.record(ledger.Process{Event: ledger.Exited, Detail: death.Detail, LogTail: death.LogTail})
}

// Stop returns once no container of the operator is left, so that none can answer for its successor.
func (s *shipped) Stop(grace time.Duration) error {
	if s.unwatch == nil {
		return nil
	}
	s.unwatch()
	s.unwatch = nil

	ctx, cancel := context.WithTimeout(context.Background(), lookTimeout)
	defer cancel()
	for _, w := range s.workloads {
		if w.uid == "" {
			continue
		}
		if err := client.IgnoreNotFound(w.setAwake(ctx, s.factory.Client, false)); err != nil {
			return fmt.Errorf("stopping %s %s: %w", w.GetKind(), w.GetName(), err)
		}
	}
	// With no grace at all the pod would vanish before its containers do.
	seconds := max(1, int64(grace.Seconds()))
	if err := kube.Eventually(context.Background(), grace+stopTimeout, func(ctx context.Context) error { return s.shortenGrace(ctx, seconds) }); err != nil {
		return fmt.Errorf("stopping %s: %w", s.operator.Name, err)
	}
	s.group.Drain()
	s.record(ledger.Process{Event: ledger.Stopped})
	return nil
}

// shortenGrace shortens the grace period of the pods that are being deleted, and fails while any may still run.
func (s *shipped) shortenGrace(ctx context.Context, seconds int64) error {
	all, err := s.group.List(ctx)
	for _, pod := range lasting(all) {
		if pod.DeletionTimestamp != nil && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed) {
			continue
		}
		err = fmt.Errorf("pod %s is still there", pod.Name)
		if given := pod.DeletionGracePeriodSeconds; given != nil && *given > seconds {
			_ = s.factory.Client.Delete(ctx, &pod, client.GracePeriodSeconds(seconds)) // The next round tries again.
		}
	}
	return err
}
