package node

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"k8s.io/cri-streaming/pkg/streaming/remotecommand"

	"github.com/handsoff-e2e/handsoff/internal/base/pki"
)

// endpointAddress is the Node's ExternalDNS address, the only kind that the local API server dials.
const endpointAddress = "127.0.0.1"

const streamTimeout = time.Minute

// serveEndpoint answers in the kubelet's place until ctx ends: a command succeeds with no output, and a log is empty.
// Operators run commands to finish setting up a pod, and never come to rest while those fail. It runs nothing, so it asks for no credential.
func serveEndpoint(ctx context.Context, errorLog *log.Logger) (port int32, err error) {
	serving, err := pki.NewServing(Name, net.ParseIP(endpointAddress))
	if err != nil {
		return 0, err
	}
	certificate, err := tls.X509KeyPair(serving.Cert, serving.Key)
	if err != nil {
		return 0, err
	}
	listener, err := tls.Listen("tcp", endpointAddress+":0", &tls.Config{Certificates: []tls.Certificate{certificate}})
	if err != nil {
		return 0, err
	}

	routes := http.NewServeMux()
	routes.HandleFunc("/exec/", serveExec)
	routes.HandleFunc("/containerLogs/", func(http.ResponseWriter, *http.Request) {})
	server := &http.Server{Handler: routes, ErrorLog: errorLog, ReadHeaderTimeout: streamTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // It ends with ctx.
	return int32(listener.Addr().(*net.TCPAddr).Port), nil
}

func serveExec(w http.ResponseWriter, request *http.Request) {
	streams, err := remotecommand.NewOptions(request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	remotecommand.ServeExec(w, request, noCommand{}, "", "", "", nil, streams, streamTimeout, streamTimeout, remotecommand.SupportedStreamingProtocols)
}

type noCommand struct{}

func (noCommand) ExecInContainer(
	context.Context, string, string, string, []string, io.Reader, io.WriteCloser, io.WriteCloser, bool, <-chan remotecommand.TerminalSize, time.Duration,
) error {
	return nil
}
