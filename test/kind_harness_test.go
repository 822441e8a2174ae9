//go:build kind

package test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/envfuncs"
	"sigs.k8s.io/e2e-framework/support"

	"github.com/handsoff-e2e/handsoff/framework"
)

// These tests need Docker and a node image. They take turns, as a cluster keeps two cores busy.
// `make test-kind-core` runs those whose names start with TestKindCore.

func execute(program string, args ...string) (string, error) {
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return string(output), err
}

var buildFaultyImage = sync.OnceValues(func() (string, error) { return execute("../examples/image.sh", "faulty") })

// onKind is prepare for a run that may make a cluster, which must be gone afterwards.
func onKind(t *testing.T, profile string, args ...string) *run {
	r := prepare(t, profile, args...)
	r.Expect(buildFaultyImage()).Error().To(Succeed())
	t.Cleanup(func() {
		for _, name := range clusterName.FindAllString(r.artifactIfAny("logs/kind.log"), 1) {
			r.Expect(nodesOf(r.WithT, name)).To(BeEmpty(), "nodes left behind")
		}
	})
	return r
}

var clusterName = regexp.MustCompile(`handsoff-\w{8}\b`)

func nodesOf(g *WithT, cluster string) []string {
	names, err := execute("docker", "ps", "--all", "--format={{.Names}}", "--filter=label=io.x-k8s.kind.cluster="+cluster)
	g.Expect(err).To(Succeed())
	return strings.Fields(names)
}

// example is the profile of that name in examples/stamper, as it is committed.
func example(t *testing.T, name string, args ...string) *run {
	path, _ := filepath.Abs("../examples/stamper/" + name + ".yaml")
	return onKind(t, "", append([]string{"-f", path}, args...)...)
}

// command runs handsoff with another command than run.
func (r *run) command(args ...string) (string, error) {
	cmd := exec.Command(filepath.Join(bin, "handsoff"), args...)
	cmd.Env = r.Env
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// standing is a cluster that outlives the runs in it.
type standing struct {
	name, kubeconfig string
	// registry is one name for this machine and for the node.
	registry string
	config   *rest.Config
	provider support.E2EClusterProviderWithImageLoader
	kubernetes.Interface
}

func sharedCluster(t *testing.T) *standing {
	c, err := makeSharedCluster()
	NewWithT(t).Expect(err).To(Succeed())
	return c
}

// makeSharedCluster goes through e2e-framework, and so tests that use of the provider.
var makeSharedCluster = sync.OnceValues(func() (*standing, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	c := &standing{name: "shared-" + strings.ToLower(rand.Text()[:8]), registry: "localhost:" + port, provider: framework.KindProvider()}
	file := filepath.Join(bin, "shared.yaml")
	if err := errors.Join(listener.Close(), os.WriteFile(file, fmt.Appendf(nil, `{kind: Cluster, apiVersion: kind.x-k8s.io/v1alpha4,
		nodes: [{role: control-plane, extraPortMappings: [{listenAddress: 127.0.0.1, hostPort: %s, containerPort: %[1]s}]}]}`, port), 0o644)); err != nil {
		return nil, err
	}

	env := envconf.New()
	ctx, err := envfuncs.CreateClusterWithConfig(c.provider, c.name, file)(context.Background(), env)
	if err != nil {
		return nil, err
	}
	afterAll = append(afterAll, func() {
		if _, err := envfuncs.DestroyCluster(c.name)(ctx, env); err != nil {
			panic(err)
		}
	})
	c.kubeconfig, c.config = env.KubeconfigFile(), rest.CopyConfig(env.Client().RESTConfig())
	c.config.QPS, c.config.WarningHandler = -1, rest.NoWarnings{}
	c.Interface = kubernetes.NewForConfigOrDie(c.config)

	// A run on an existing cluster loads no image, so the operator's must be there.
	if _, err := buildFaultyImage(); err != nil {
		return nil, err
	}
	if _, err := envfuncs.LoadImageToCluster(c.name, "faulty:dev")(ctx, env); err != nil {
		return nil, err
	}
	return c, startRegistry(c.name+"-control-plane", port)
})

func startRegistry(node, port string) error {
	program := filepath.Join(bin, "registry")
	for _, words := range [][]string{
		{"env", "CGO_ENABLED=0", "go", "build", "-o", program, "./registry"},
		{"docker", "cp", program, node + ":/usr/local/bin/registry"},
		{"docker", "exec", "--detach", node, "registry", ":" + port},
	} {
		if _, err := execute(words[0], words[1:]...); err != nil {
			return err
		}
	}
	return nil
}

// listing names every object but Events and Leases, with what an operator might add to it.
func (c *standing) listing(ctx context.Context) ([]string, error) {
	served, err := discovery.ServerPreferredResources(c.Discovery())
	if err != nil {
		return nil, err
	}
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, served))
	if err != nil {
		return nil, err
	}
	var lines []string
	for resource := range resources {
		if resource.Resource == "events" || resource.Resource == "leases" {
			continue
		}
		list, err := metadata.NewForConfigOrDie(c.config).Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		for _, o := range list.Items {
			// Kubernetes moves this time whenever a pod of CoreDNS gains or loses readiness.
			delete(o.Annotations, corev1.EndpointsLastChangeTriggerTime)
			lines = append(lines, fmt.Sprint(resource.GroupResource(), " ", o.Namespace, "/", o.Name, " ", o.UID, o.Labels, o.Annotations, o.Finalizers))
		}
	}
	slices.Sort(lines)
	return lines, nil
}

// expectToBeLeftAsItIs returns the check to make after a run.
func (c *standing) expectToBeLeftAsItIs(t *testing.T) func() {
	g := NewWithT(t)
	// A new cluster's node is ready before all its own pods exist.
	for selector, count := range map[string]int{"tier=control-plane": 4, "k8s-app=kube-dns": 2} {
		g.Eventually(func() (*corev1.PodList, error) {
			return c.CoreV1().Pods(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{LabelSelector: selector, FieldSelector: "status.phase=Running"})
		}, "3m", "200ms").Should(HaveField("Items", HaveLen(count)), selector)
	}
	g.Eventually(func() (*corev1.NamespaceList, error) {
		return c.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Terminating"})
	}, "3m", "200ms").Should(HaveField("Items", BeEmpty()), "the namespaces of an earlier test")
	before, err := c.listing(t.Context())
	g.Expect(before, err).To(ContainElement(HavePrefix("configmaps kube-system/")))
	return func() { g.Eventually(c.listing, "3m", "1s").WithContext(t.Context()).Should(ConsistOf(before)) }
}
