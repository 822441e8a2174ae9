package profile

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/internal/profile/webhooks"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
)

// The variables that are filled into a command and its `env`.
const (
	KubeconfigVariable     = "$(KUBECONFIG)"
	PortVariable           = "$(PORT)"
	WebhookPortVariable    = "$(WEBHOOK_PORT)"
	WebhookCertDirVariable = "$(WEBHOOK_CERT_DIR)"
)

// Replacement says which shipped container a command runs in place of.
type Replacement struct {
	workload.Target
	// Borrowed is true for a neighbour whose workload the operator under test ships.
	Borrowed bool
	// Webhooks is false if those that the container would serve are left out.
	Webhooks bool
}

// Uses reports whether the command or its `env` holds one of the variables above.
func (o Operator) Uses(variable string) bool {
	for _, value := range o.Env {
		if strings.Contains(value, variable) {
			return true
		}
	}
	return slices.ContainsFunc(o.Command, func(word string) bool { return strings.Contains(word, variable) })
}

// loadReplacement completes a command whose manifests have been read, or that borrows those of the operator under test.
func (l *loader) loadReplacement(key string, spec operatorSpec, operator *Operator) {
	replacement := &Replacement{
		Target:   workload.Target{Workload: spec.Workload, Container: spec.Container},
		Borrowed: !spec.ships(), Webhooks: ptr.Deref(spec.Webhooks, true),
	}
	objects := operator.Objects
	if replacement.Borrowed {
		if l.Operator.Replaces == nil {
			l.refuse(key+".workload", "it needs `manifests`, `kustomize` or `helm` beside the operator's command")
		}
		objects = l.Operator.Objects
	}
	replaced, err := replacement.Find(objects)
	l.check(l.firstGiven(key, "container", "workload", "command"), err)
	if other := l.replacerOf(replaced); replacement.Borrowed && other != "" {
		l.refuse(key+".workload", "%s already runs in place of that container", other)
	}

	hooks, err := webhooks.In(objects)
	l.note(err)
	if len(hooks) > 0 && replacement.Webhooks && l.Cluster.Provider != Local {
		l.refuse(key+".command", "it ships webhooks, and only the local cluster's API server can call a process on this machine; "+
			"use `provider: local`, drop the command to run it in pods, or set `webhooks: false`")
	}
	operator.Replaces = replacement
	operator.RBAC = slices.DeleteFunc(slices.Clone(operator.Objects), func(object yamlfile.Object) bool {
		return object.GroupVersionKind().Group != rbacv1.GroupName && object.GetKind() != rbacv1.ServiceAccountKind
	})
	if replaced != nil && len(operator.RBAC) == 0 {
		// Its roles are then under `setup`, and it is no cluster-admin.
		account := kube.New("v1", rbacv1.ServiceAccountKind, replaced.Workload.GetNamespace(), workload.Account(replaced.Pod))
		operator.RBAC = []yamlfile.Object{{Unstructured: account, Position: operator.Position}}
	}
}

// replacerOf names the command that was given a container of the operator under test before, if any.
func (l *loader) replacerOf(replaced *workload.Replaced) string {
	for i, other := range l.Operators() {
		if other.Replaces == nil || i > 0 && !other.Replaces.Borrowed || replaced == nil {
			continue
		}
		theirs, _ := other.Replaces.Find(l.Operator.Objects) // It was found when that one was loaded.
		if theirs != nil && theirs.Workload == replaced.Workload && theirs.Container.Name == replaced.Container.Name {
			return other.Name
		}
	}
	return ""
}

// firstGiven returns the path of the first of an operator's keys that the profile has, or nothing.
func (l *loader) firstGiven(operator string, keys ...string) string {
	for _, key := range keys {
		if l.positions.Has(operator + "." + key) {
			return operator + "." + key
		}
	}
	return ""
}

// inOneStep is for a command, beside which no hook runs. So what only a hook needs is dropped, and the hooks' order does not matter.
func inOneStep(install render.Install) render.Install {
	lasting := func(hooks []yamlfile.Object) []yamlfile.Object {
		return slices.DeleteFunc(hooks, func(hook yamlfile.Object) bool {
			return render.DeletedOnSuccess(hook) && !workload.Is(hook.Unstructured)
		})
	}
	return render.Install{Objects: slices.Concat(lasting(install.PreInstall), install.Objects, lasting(install.PostInstall))}
}
