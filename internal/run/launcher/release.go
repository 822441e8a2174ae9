package launcher

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/webhooks"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// release is what an operator ships, where commands run in place of its workloads.
type release struct {
	// commands begins with the one whose profile names the manifests.
	commands []*Command
	// services are those that lead to a command.
	services []admissionv1.ServiceReference
	// configurations are held back until a command answers their webhooks.
	configurations []yamlfile.Object
	configured     sync.Once
	leftOut        struct{ workloads, webhooks, unknown []string }
}

// install applies all that needs no pod, but for the webhook configurations.
func (r *release) install(ctx context.Context, factory *fixture.Factory) error {
	shipped, err := r.commands[0].render(factory)
	if err != nil {
		return err
	}
	if err := r.assignContainers(shipped.Objects); err != nil {
		return err
	}

	var crds, others []yamlfile.Object
	for _, object := range shipped.Objects {
		object.Unstructured = object.DeepCopy()
		if err := webhooks.Edit(object.Unstructured, r.route(shipped.Objects)); err != nil {
			return object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
		}
		hooks, _ := object.Object["webhooks"].([]any)
		switch isHook := fixture.IsHook(object.Unstructured); {
		case object.GroupVersionKind().GroupKind() == profile.CRDKind:
			crds = append(crds, object)
		case isHook && len(hooks) > 0:
			r.configurations = append(r.configurations, object)
		case r.replaces(object), isHook && object.GetKind() != "APIService":
		case isHook, workload.Is(object.Unstructured):
			r.leftOut.workloads = append(r.leftOut.workloads, object.GetKind()+" "+object.GetName())
		default:
			others = append(others, object)
		}
	}
	if err := factory.Install(ctx, crds); err != nil {
		return err
	}
	others = r.withLoopbackServices(r.withoutUnknownKinds(factory.Client, others))
	r.noteLeftOut()
	return factory.Install(ctx, others)
}

// assignContainers tells each command what it replaces, and gives it a certificate for all the release's webhooks.
func (r *release) assignContainers(objects []yamlfile.Object) error {
	configs, err := webhooks.In(objects)
	if err != nil {
		return err
	}
	var hosts []string
	for _, config := range configs {
		if service := config.Service; service != nil {
			hosts = append(hosts, service.Name+"."+service.Namespace+".svc")
		}
	}
	slices.Sort(hosts)
	for _, c := range r.commands {
		if c.replaced, err = c.operator.Replaces.Find(objects); err != nil {
			return c.operator.Position.Errorf("%v", err)
		}
		if c.webhook, err = newWebhookServer(c.base, slices.Compact(slices.Clone(hosts))); err != nil {
			return err
		}
		c.webhook.volumes = certificateVolumes(c.replaced, objects)
	}
	return nil
}

func (r *release) replaces(object yamlfile.Object) bool {
	return slices.ContainsFunc(r.commands, func(c *Command) bool {
		return c.replaced != nil && c.replaced.Workload.GetKind() == object.GetKind() && c.replaced.Workload.GetName() == object.GetName()
	})
}

// route points a webhook at the command that serves it. It drops one that none does, which would block the API.
//
// The webhook keeps its Service, as an operator that manages its own certificate expects.
func (r *release) route(objects []yamlfile.Object) webhooks.Change {
	return func(name string, config *admissionv1.WebhookClientConfig) bool {
		for _, c := range r.commands {
			if config.Service == nil {
				break
			}
			port, served := webhooks.TargetPort(objects, *config.Service, c.replaced)
			if served && c.operator.Replaces.Webhooks {
				config.Service.Port, config.CABundle = new(c.webhook.listensOn(port)), c.webhook.ca
				r.services = append(r.services, *config.Service)
				return true
			}
		}
		r.leftOut.webhooks = append(r.leftOut.webhooks, name)
		return false
	}
}

// withLoopbackServices replaces the Services of the commands' webhooks. The API server resolves an ExternalName itself.
func (r *release) withLoopbackServices(objects []yamlfile.Object) []yamlfile.Object {
	for _, ref := range r.services {
		at := slices.IndexFunc(objects, func(object yamlfile.Object) bool { return webhooks.IsService(object.Unstructured, ref) })
		if at < 0 {
			service := kube.New("v1", "Service", ref.Namespace, ref.Name)
			at, objects = len(objects), append(objects, yamlfile.Object{Unstructured: service, Position: r.commands[0].operator.Position})
		}
		objects[at].Object["spec"] = map[string]any{"type": string(corev1.ServiceTypeExternalName), "externalName": loopback.String()}
	}
	return objects
}

// withoutUnknownKinds drops what is meant for another operator that is not installed, such as a Certificate or a ServiceMonitor.
func (r *release) withoutUnknownKinds(cluster *kube.Client, objects []yamlfile.Object) []yamlfile.Object {
	return slices.DeleteFunc(objects, func(object yamlfile.Object) bool {
		kind := object.GroupVersionKind()
		_, _, err := cluster.Locate(kind)
		unknown := meta.IsNoMatchError(err) && !scheme.Scheme.IsGroupRegistered(kind.Group)
		if unknown {
			r.leftOut.unknown = append(r.leftOut.unknown, kind.Kind+" "+object.GetName())
		}
		return unknown
	})
}

// installWebhooks does its work the first time that it is called.
func (r *release) installWebhooks(ctx context.Context, factory *fixture.Factory) (err error) {
	r.configured.Do(func() {
		if len(r.configurations) == 0 {
			return
		}
		if err = factory.Install(ctx, r.configurations); err == nil {
			err = factory.AwaitWebhooksLoaded(ctx)
		}
	})
	return err
}

// noteLeftOut puts into the reports what the run goes without.
func (r *release) noteLeftOut() {
	owner := r.commands[0]
	note := func(what string, names []string) {
		slices.Sort(names)
		if len(names) > 0 {
			owner.host.Note(fmt.Sprintf("%s runs without %s: %s", owner.operator.Name, what, strings.Join(slices.Compact(names), ", ")))
		}
	}
	note("what would need a pod", r.leftOut.workloads)
	note("the webhooks that no command serves", r.leftOut.webhooks)
	note("the objects whose CRD is not installed", r.leftOut.unknown)
}
