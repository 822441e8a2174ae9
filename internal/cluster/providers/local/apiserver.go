package local

import (
	"context"
	"fmt"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// portAttempts allows for another program taking the port before the API server binds it.
const portAttempts = 3

func (c *Cluster) startAPIServer(ctx context.Context, etcd string) (err error) {
	for range portAttempts {
		err = c.tryAPIServer(ctx, etcd)
		if err == nil || !strings.Contains(err.Error(), "address already in use") {
			break
		}
	}
	return err
}

func (c *Cluster) tryAPIServer(ctx context.Context, etcd string) error {
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	flags := []string{
		"--etcd-servers=" + etcd,
		"--bind-address=127.0.0.1", "--secure-port=" + port,
		// Loopback cannot be an endpoint of the kubernetes Service.
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--tls-cert-file=" + c.path("apiserver.crt"), "--tls-private-key-file=" + c.path("apiserver.key"), "--cert-dir=" + c.host.Dir,
		"--anonymous-auth=false", "--token-auth-file=" + c.path("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path("signing.key"), "--service-account-signing-key-file=" + c.path("signing.key"),
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged=true", "--profiling=false",
		// The simulated node's is on loopback. Other Nodes seldom have one, so nothing is dialled for their pods.
		"--kubelet-preferred-address-types=ExternalDNS",
		// A 429 would slow the operator for reasons that are not its own.
		"--enable-priority-and-fairness=false", "--max-requests-inflight=0", "--max-mutating-requests-inflight=0",
		// Only in blocking mode is an event on disk before its response is sent. Rotation would lose the reader's place.
		"--audit-policy-file=" + c.path("audit-policy.yaml"), "--audit-log-path=" + c.path(auditFile),
		"--audit-log-mode=blocking", "--audit-log-maxsize=1000000",
	}
	if c.set.ControllerManager == "" || version.MustParseGeneric(c.set.Version).LessThan(version.MajorMinor(1, 24)) {
		// It would refuse every pod until a controller has made its account, and before 1.24 a token Secret for that.
		flags = append(flags, "--disable-admission-plugins=ServiceAccount")
	}
	program, err := c.start(c.set.APIServer, c.set.APIServer, flags...)
	if err != nil {
		return err
	}
	c.admin = &rest.Config{
		Host: "https://127.0.0.1:" + port, BearerToken: c.tokens[adminUser], QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.ca},
	}
	if err := c.awaitAPIServer(ctx, program); err != nil {
		return err
	}
	c.Clock.admin, c.Clock.apiServer = c.admin, program.ID()
	c.Clock.skipHooksSleep()
	go c.failOnExit(c.set.APIServer, program)
	return nil
}

func (c *Cluster) awaitAPIServer(ctx context.Context, program *process.Process) (err error) {
	if c.client, err = kubernetes.NewForConfig(c.admin); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-program.Done():
			cancel(c.exitError(c.set.APIServer, program))
		case <-ctx.Done():
		}
	}()

	// The system namespaces are made by a controller that /readyz does not wait for.
	for _, path := range []string{readyForSeeding, "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system"} {
		if err := c.await(ctx, path); err != nil {
			return err
		}
	}
	return c.createPriorityClasses(ctx)
}

// readyForSeeding leaves out two hooks that sleep for a second and then take another. The harness itself needs no role.
const readyForSeeding = "/readyz?exclude=poststarthook/rbac/bootstrap-roles&exclude=poststarthook/scheduling/bootstrap-system-priority-classes"

func (c *Cluster) await(ctx context.Context, path string) error {
	err := kube.Eventually(ctx, startTimeout, func(ctx context.Context) error {
		return c.client.RESTClient().Get().RequestURI(path).MaxRetries(0).Do(ctx).Error()
	})
	if err != nil {
		return fmt.Errorf("the API server did not become ready: %w", err)
	}
	return nil
}

// createPriorityClasses gets ahead of the second of those hooks, as a seeded pod may name one.
func (c *Cluster) createPriorityClasses(ctx context.Context) error {
	for name, value := range map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000} {
		class := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}
		if _, err := c.client.SchedulingV1().PriorityClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("creating the priority class %s: %w", name, err)
		}
	}
	return nil
}
