package podrecorder

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/netip"
	"os"
	"path"
	"time"

	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

const (
	// addressVariable holds the pod's IP, and marks the process that is to be a recorder.
	addressVariable = "HANDSOFF_INTERNAL_RECORDER"
	// namesVariable asks for Names to be served.
	namesVariable = "HANDSOFF_INTERNAL_RECORDER_NAMES"
	caDir         = "/cluster"

	// linkPort is on the pod's loopback, which only a port-forward reaches.
	linkPort = 7443
	// apiPort is one that a NetworkPolicy which lets a pod reach the API server is likely to list.
	apiPort = 6443
	// namesPort is where a client arrives that ignores the variables.
	namesPort = 443

	upstreamTimeout = 3 * time.Minute
	// runnerTimeout ends a recorder whose run was killed before they met.
	runnerTimeout = 10 * time.Minute
)

// Names are those by which a client in a pod may look for the API server.
var Names = []string{"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"}

// TakeOver does not return in a pod that Deploy made.
func TakeOver() {
	if address := os.Getenv(addressVariable); address != "" {
		if err := serveInPod(address); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
}

func serveInPod(address string) error {
	ip, err := netip.ParseAddr(address)
	if err != nil {
		return err
	}
	upstream := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	config := recorder.Config{
		Upstream:  &rest.Config{Host: "https://" + upstream, TLSClientConfig: rest.TLSClientConfig{CAFile: path.Join(caDir, "ca.crt")}},
		Addresses: []netip.AddrPort{netip.AddrPortFrom(ip, apiPort)}, ErrorLog: log.Default(),
	}
	if os.Getenv(namesVariable) != "" {
		config.Addresses, config.Names = append(config.Addresses, netip.AddrPortFrom(ip, namesPort)), Names
	}

	// A new node has pods before it has the rules for Services.
	if err := kube.Eventually(context.Background(), upstreamTimeout, func(context.Context) error {
		connection, err := net.DialTimeout("tcp", upstream, time.Second)
		if err != nil {
			return err
		}
		return connection.Close()
	}); err != nil {
		return fmt.Errorf("the API server cannot be reached from this pod: %w", err)
	}

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: linkPort})
	if err != nil {
		return err
	}
	_ = listener.SetDeadline(time.Now().Add(runnerTimeout)) // It is open.
	stream, err := listener.Accept()
	if err := errors.Join(err, listener.Close()); err != nil {
		return err
	}
	return Serve(stream, config)
}
