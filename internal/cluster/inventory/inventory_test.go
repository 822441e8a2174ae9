package inventory

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
)

func configMap(namespace, name string, finalizers ...string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Finalizers: finalizers}}
}

func targetOf(object client.Object) Target {
	resource := "configmaps"
	if object.GetNamespace() == "" {
		resource = "namespaces"
	}
	return Target{Resource: corev1.SchemeGroupVersion.WithResource(resource), Namespace: object.GetNamespace(), Name: object.GetName()}
}

func TestCleanRemovesWhatAKilledRunMadeAndNothingElse(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	c, err := kube.NewClient(localtest.Start(t, &redact.Secrets{}).Admin, func() bool { return true })
	g.Expect(err).To(Succeed())
	life, kill := context.WithCancel(ctx)
	run := New(c, "home")
	g.Expect(run.Open(life)).To(Succeed())
	g.Expect(run.Credit(ctx, "operator")).To(Succeed())
	create := func(object client.Object, manager string) {
		g.Expect(run.Intend(ctx, targetOf(object))).To(Succeed())
		g.Expect(c.Create(ctx, object, client.FieldOwner(manager))).To(Succeed())
		g.Expect(run.Confirm(ctx, targetOf(object), object.GetUID())).To(Succeed())
	}

	create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "made"}}, kube.Manager)
	create(configMap("made", "inside", "demo.example/cleanup"), "operator")
	create(configMap("default", "held-by-the-operator", "demo.example/cleanup"), "operator")
	create(configMap("default", "held-by-another", "cloud.example/balancer"), "cloud")

	// A controller made this for one of the run's objects, and the operator put its finalizer on it.
	derived := configMap("default", "derived", "demo.example/cleanup")
	g.Expect([]error{c.Create(ctx, derived, client.FieldOwner("operator")), run.Touch(ctx, targetOf(derived))}).To(HaveEach(Succeed()))

	// The run was killed between a creation and its answer.
	unconfirmed := configMap("default", "unconfirmed")
	g.Expect(run.Intend(ctx, targetOf(unconfirmed))).To(Succeed())
	g.Expect(c.Create(ctx, unconfirmed)).To(Succeed())

	// Someone else got the name first, or took it afterwards.
	first := configMap("default", "theirs-first")
	g.Expect([]error{run.Intend(ctx, targetOf(first)), c.Create(ctx, first), run.Withdraw(ctx, targetOf(first))}).To(HaveEach(Succeed()))
	create(configMap("default", "theirs-later"), kube.Manager)
	g.Expect([]error{c.Delete(ctx, configMap("default", "theirs-later")), c.Create(ctx, configMap("default", "theirs-later"))}).To(HaveEach(Succeed()))

	var said []string
	say := func(line string) { said = append(said, line) }
	g.Expect(Clean(ctx, c, say)).To(BeTrue())
	kill()
	g.Expect(Clean(ctx, c, say)).To(BeTrue())
	g.Expect(Clean(ctx, c, say)).To(BeFalse())
	g.Expect(said).To(HaveExactElements(HavePrefix("home: still running"), HavePrefix("home: removed")))

	left := func(namespace string) (names []string) {
		var list corev1.ConfigMapList
		g.Expect(c.List(ctx, &list, client.InNamespace(namespace))).To(Succeed())
		for _, each := range list.Items {
			if each.Name != "kube-root-ca.crt" && (namespace == "default" || len(each.Finalizers) > 0) {
				names = append(names, each.Name)
			}
		}
		return names
	}
	g.Expect(left("default")).To(ConsistOf("derived", "held-by-another", "theirs-first", "theirs-later"))
	g.Expect(left("made")).To(BeEmpty(), "no finalizer holds the namespace")
	g.Expect(c.Get(ctx, client.ObjectKeyFromObject(derived), derived)).To(Succeed())
	g.Expect(derived.Finalizers).To(BeEmpty())
	var made corev1.Namespace
	g.Expect(client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Name: "made"}, &made))).To(Succeed())
	g.Expect(made.Status.Phase).NotTo(Equal(corev1.NamespaceActive))
}
