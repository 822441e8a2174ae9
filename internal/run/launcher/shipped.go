package launcher

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/pods"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// shipped runs an operator in pods, from its own manifests, kustomization or chart.
type shipped struct {
	base
	factory *fixture.Factory
	group   *pods.Group
	// workloads and webhooks are held back until the start, so that objects can be made before the operator is there.
	workloads []*deployed
	webhooks  []yamlfile.Object
	// postInstallHooks are run at the first start.
	postInstallHooks []yamlfile.Object
	startRecorder    StartRecorder
	// unwatch is set while the operator runs, and returns after a last look at it.
	unwatch func()
}

// Install runs the pre-install hooks. Then it applies all but what runs pods, and what would have the API server call them.
func (s *shipped) Install(ctx context.Context, factory *fixture.Factory, forHooks StartRecorder) (users []string, err error) {
	s.factory, s.startRecorder = factory, forHooks
	s.group = &pods.Group{Client: factory.Client.Typed, Name: factory.Run + "-" + s.operator.Name, Log: s.host.Logs.Open(s.operator.Name)}
	install, err := s.render(factory)
	if err != nil {
		return nil, err
	}
	if err := s.runHelmHooks(ctx, "pre-install", install.PreInstall); err != nil {
		return nil, err
	}
	s.postInstallHooks = install.PostInstall

	var groundwork []yamlfile.Object
	for _, object := range install.Objects {
		object.Unstructured = object.DeepCopy()
		switch {
		case fixture.IsHook(object.Unstructured):
			s.webhooks = append(s.webhooks, object)
		case workload.Is(object.Unstructured):
			w, err := newDeployed(object, len(s.workloads))
			if err != nil {
				return nil, err
			}
			s.workloads, users = append(s.workloads, w), append(users, w.account.User())
			factory.Reserve(w.account)
			if !slices.Contains(s.group.Namespaces, object.GetNamespace()) {
				s.group.Namespaces = append(s.group.Namespaces, object.GetNamespace())
			}
			// The images load while the objects are seeded. Start meets any error again.
			go factory.LoadImages(ctx, object.DeepCopy()) //nolint:errcheck
		default:
			groundwork = append(groundwork, object)
		}
	}
	if err := factory.Install(ctx, groundwork); err != nil {
		return nil, err
	}
	return users, factory.AwaitKindsFromHooks(ctx, s.operator.LeftToHooks)
}

// Start returns once every pod runs and the post-install hooks have succeeded, or a pod has ended.
func (s *shipped) Start(ctx context.Context, endpoint recorder.Endpoint) error {
	s.record(ledger.Process{Event: ledger.Started})
	s.unwatch = func() {}
	var owners []types.UID
	for _, w := range s.workloads {
		if err := s.launch(ctx, w, endpoint); err != nil {
			return err
		}
		owners = append(owners, w.uid)
	}

	// The hooks outlast one look at the pods, but none is created after the return.
	var post postInstall
	defer post.Wait()
	hooksCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	var running []corev1.Pod
	var death *pods.Death
	err := s.group.Await(ctx, pods.Start{
		Owners: owners, Elastic: s.factory.Shared, Helped: post.busy.Load, Progress: s.host.Progress,
		Done: func(ctx context.Context, all []corev1.Pod) error {
			running = slices.DeleteFunc(lasting(all), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
			death = s.firstDeath(ctx, running)
			if death != nil {
				return nil
			}
			for _, w := range s.workloads {
				if err := w.counted(ctx, s.factory.Client, running); err != nil {
					return err
				}
			}
			// Sooner, a webhook on pods would block its own. Later is too late for a pod that writes its CA into the configuration.
			if err := s.factory.Install(ctx, s.webhooks); err != nil {
				return kube.Final(err)
			}
			s.webhooks = nil
			if err := s.advancePostInstall(hooksCtx, &post); err != nil {
				return err
			}
			if i := slices.IndexFunc(running, func(pod corev1.Pod) bool { return !pods.Running(pod) }); i >= 0 {
				return fmt.Errorf("pod %s does not run", running[i].Name)
			}
			return nil
		},
	})
	switch {
	case errors.As(err, new(pods.Stuck)):
		return s.operator.Position.Errorf("%s does not start: %v", s.operator.Name, err)
	case yamlfile.IsError(err):
		return err
	case err != nil:
		return fmt.Errorf("starting %s: %w", s.operator.Name, err)
	case death != nil:
		s.recordDeath(death)
	default:
		s.watch(ctx, running)
	}
	return nil
}

// launch creates a workload the first time, and later wakes it. A Job runs once.
func (s *shipped) launch(ctx context.Context, w *deployed, endpoint recorder.Endpoint) error {
	if w.uid == "" {
		if err := w.leadTo(ctx, s.factory.Client, s.group, endpoint); err != nil {
			return err
		}
	} else if w.GetKind() != "Pod" {
		return w.setAwake(ctx, s.factory.Client, true)
	} else if !workload.Lasts(w.Unstructured) {
		return nil
	}
	return w.create(ctx, s.factory)
}

// lasting leaves out the pods that are meant to end.
func lasting(all []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(all), func(pod corev1.Pod) bool { return pod.Spec.RestartPolicy != corev1.RestartPolicyAlways })
}
