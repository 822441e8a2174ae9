package launcher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/pods"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// StartRecorder starts a recorder in the cluster, whose requests stand in the ledger under the given name. A chart's hooks
// get one of their own, so that their writes are not the operator's, and a shared cluster is still guarded and cleaned.
type StartRecorder func(name string) (endpoint recorder.Endpoint, stop func(), err error)

// runHelmHooks does what Helm does for one event: it creates each hook in turn, and waits for a Job or a Pod to succeed.
func (s *shipped) runHelmHooks(ctx context.Context, event string, hooks []yamlfile.Object) error {
	name := s.operator.Name + "-" + event
	var endpoint recorder.Endpoint
	if slices.ContainsFunc(hooks, func(hook yamlfile.Object) bool { return workload.Is(hook.Unstructured) }) {
		started, stop, err := s.startRecorder(name)
		if err != nil {
			return err
		}
		defer stop()
		endpoint = started
	}
	for i, hook := range hooks {
		hook.Unstructured = hook.DeepCopy()
		if render.DeletedBeforeCreation(hook) {
			if err := s.factory.Uninstall(ctx, hook); err != nil {
				return err
			}
		}
		if !workload.Is(hook.Unstructured) {
			if err := s.factory.Install(ctx, []yamlfile.Object{hook}); err != nil {
				return err
			}
			continue
		}
		s.host.Progress(fmt.Sprintf("hook     %s %s %s", event, hook.GetKind(), hook.GetName()))
		group := &pods.Group{
			Client: s.factory.Client.Typed, Name: s.factory.Run + "-" + name + "-" + strconv.Itoa(i),
			Namespaces: []string{hook.GetNamespace()}, Log: s.host.Logs.Open(name),
		}
		if err := runToEnd(ctx, s.factory, group, hook, endpoint); err != nil {
			return err
		}
	}
	for _, hook := range slices.Backward(hooks) {
		if render.DeletedOnSuccess(hook) {
			if err := s.factory.Uninstall(ctx, hook); err != nil {
				return err
			}
		}
	}
	return nil
}

// runToEnd creates a Job or a Pod, and returns once it has succeeded.
func runToEnd(ctx context.Context, factory *fixture.Factory, group *pods.Group, hook yamlfile.Object, endpoint recorder.Endpoint) error {
	// A Job that is deleted as it ends would not show how it did.
	unstructured.RemoveNestedField(hook.Object, "spec", "ttlSecondsAfterFinished")
	w, err := newDeployed(hook, 0)
	if err != nil {
		return err
	}
	if err := w.leadTo(ctx, factory.Client, group, endpoint); err != nil {
		return err
	}
	if err := w.create(ctx, factory); err != nil {
		return err
	}
	err = group.Await(ctx, pods.Start{
		Owners: []types.UID{w.uid}, Elastic: factory.Shared, Progress: factory.Progress,
		Done: func(ctx context.Context, all []corev1.Pod) error { return succeeded(ctx, group, hook, all) },
	})
	group.Drain()
	if errors.As(err, new(pods.Stuck)) {
		return hook.Position.Errorf("the hook %s %s failed: %v", hook.GetKind(), hook.GetName(), err)
	} else if err != nil {
		return fmt.Errorf("waiting for the hook %s %s: %w", hook.GetKind(), hook.GetName(), err)
	}
	return nil
}

var errNotEnded = errors.New("it has not ended")

// succeeded returns a final error for a hook that has failed for good.
func succeeded(ctx context.Context, group *pods.Group, hook yamlfile.Object, all []corev1.Pod) error {
	if hook.GetKind() == "Pod" {
		switch {
		case len(all) == 0:
			return kube.Final(pods.Stuck{Cause: "it was deleted"})
		case all[0].Status.Phase == corev1.PodFailed:
			return failure(ctx, group, "its pod failed", all)
		case all[0].Status.Phase == corev1.PodSucceeded:
			return nil
		}
		return errNotEnded
	}
	job, err := group.Client.BatchV1().Jobs(hook.GetNamespace()).Get(ctx, hook.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			return nil
		case condition.Type == batchv1.JobFailed:
			return failure(ctx, group, condition.Message, all)
		}
	}
	return errNotEnded
}

func failure(ctx context.Context, group *pods.Group, cause string, all []corev1.Pod) error {
	for _, pod := range all {
		if death := group.Death(ctx, pod); death != nil {
			return kube.Final(pods.Stuck{Cause: fmt.Sprintf("%s (%s); its log ends:\n%s", cause, death.Detail, death.LogTail)})
		}
	}
	return kube.Final(pods.Stuck{Cause: cause})
}

// postInstall is the post-install hooks at work. Helm does not wait for the operator's pods before it runs them,
// and the pods may need what they make.
type postInstall struct {
	sync.WaitGroup
	busy atomic.Bool
	err  error
}

// advancePostInstall begins the hooks at its first call, and fails until they have succeeded.
func (s *shipped) advancePostInstall(ctx context.Context, post *postInstall) error {
	if hooks := s.postInstallHooks; len(hooks) > 0 {
		s.postInstallHooks = nil
		post.busy.Store(true)
		post.Go(func() {
			defer post.busy.Store(false)
			post.err = s.runHelmHooks(ctx, "post-install", hooks)
		})
	}
	if post.busy.Load() {
		return errors.New("its post-install hooks have not ended")
	}
	return kube.Final(post.err)
}
