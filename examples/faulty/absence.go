package main

import (
	"context"
	"errors"
	"log"
	"os"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// absences write nothing wrong that the recorder can see, and so must not be taken for a pass.
var absences = map[string]trait{
	"exits": {start: func(context.Context, *operator) error {
		return errors.New("\x1b[31mno licence file\x1b[0m at <config>]]>\x00")
	}},
	"never-watches":      {start: watchInstead()},
	"watches-other-kind": {start: watchInstead("services.v1.")},
	"is-always-refused":  {matched: onInput(annotateWithBadKey), unstamped: true},
	"never-writes":       {unstamped: true},
	"crashes-when-idle":  {matched: whenIdle(func() { log.Fatal("out of work, and of luck") })},
	"freezes":            {start: freezeSoon, unstamped: true},
	"freezes-when-idle":  {matched: whenIdle(freeze)},
	"goes-around":        {start: findAPIServer, excluded: on(created, stampDirectly)},
}

func watchInstead(resources ...string) func(context.Context, *operator) error {
	return func(ctx context.Context, o *operator) error {
		o.resources = resources
		return o.List(ctx, &corev1.NamespaceList{})
	}
}

func freeze() { _ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) }

// freezeSoon leaves time for the watch to open, so that events are still sent to it.
func freezeSoon(context.Context, *operator) error {
	time.AfterFunc(300*time.Millisecond, freeze)
	return nil
}

func whenIdle(act func()) hook {
	const idle = 1500 * time.Millisecond
	timer := time.AfterFunc(time.Hour, act)
	timer.Stop()
	return func(context.Context, *operator, event) error {
		timer.Reset(idle)
		return nil
	}
}

// findAPIServer asks the cluster for its own address and CA, as any client may.
func findAPIServer(ctx context.Context, o *operator) error {
	var versions metav1.APIVersions
	if err := discovery.NewDiscoveryClientForConfigOrDie(o.config).RESTClient().Get().AbsPath("/api").Do(ctx).Into(&versions); err != nil {
		return err
	}
	var root corev1.ConfigMap
	if err := retry.OnError(wait.Backoff{Steps: 100, Duration: 50 * time.Millisecond}, func(error) bool { return true }, func() error {
		return o.Get(ctx, client.ObjectKey{Namespace: "default", Name: "kube-root-ca.crt"}, &root)
	}); err != nil {
		return err
	}
	direct := &operator{prefix: o.prefix}
	o.memory.Store("direct", direct)
	return direct.connect(&rest.Config{
		Host: "https://" + versions.ServerAddressByClientCIDRs[0].ServerAddress, BearerToken: o.config.BearerToken,
		TLSClientConfig: rest.TLSClientConfig{CAData: []byte(root.Data["ca.crt"])},
	})
}

func stampDirectly(ctx context.Context, o *operator, e event) error {
	direct, _ := o.memory.Load("direct")
	return stamp(ctx, direct.(*operator), e)
}

func annotateWithBadKey(ctx context.Context, o *operator, e event) error {
	return o.annotate(ctx, e.Unstructured, "last/hash", hash(e.Unstructured))
}
