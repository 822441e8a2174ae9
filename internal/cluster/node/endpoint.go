package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/utils/exec"

	"github.com/handsoff-e2e/handsoff/internal/base/pki"
)

// endpointAddress is the Node's ExternalDNS address, the only kind that the local API server dials.
const endpointAddress = "127.0.0.1"

const streamTimeout = time.Minute

// endpoint answers for commands and logs in the kubelet's place. Operators run commands to finish setting up a pod,
// and never come to rest while those fail. It runs nothing, so it asks for no credential.
type endpoint struct {
	pods   cache.Store
	agents agents
}

// serve returns at once. It listens until ctx ends.
func (e endpoint) serve(ctx context.Context, errorLog *log.Logger) (port int32, err error) {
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
	routes.HandleFunc("/exec/{namespace}/{pod}/", e.serveExec)
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/", e.serveLog)
	server := &http.Server{Handler: routes, ErrorLog: errorLog, ReadHeaderTimeout: streamTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // It ends with ctx.
	return int32(listener.Addr().(*net.TCPAddr).Port), nil
}

// podOf returns the one that a request is for, with its agents.
func (e endpoint) podOf(request *http.Request) (*corev1.Pod, agents) {
	pod, found, _ := e.pods.GetByKey(request.PathValue("namespace") + "/" + request.PathValue("pod")) // A store in memory has no error.
	if !found {
		return &corev1.Pod{}, nil
	}
	return pod.(*corev1.Pod), e.agents.in(pod.(*corev1.Pod))
}

func (e endpoint) serveLog(w http.ResponseWriter, request *http.Request) {
	pod, agents := e.podOf(request)
	w.Header().Set("Content-Type", "text/plain")
	for _, agent := range agents {
		_, _ = io.WriteString(w, fill(agent.Log, pod)) // The caller may have gone.
	}
}

func (e endpoint) serveExec(w http.ResponseWriter, request *http.Request) {
	streams, err := remotecommand.NewOptions(request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer := e.answerTo(request)
	remotecommand.ServeExec(w, request, answer, "", "", "", nil, streams, streamTimeout, streamTimeout, remotecommand.SupportedStreamingProtocols)
}

// answerTo takes the first that fits. With none, a command succeeds with no output.
func (e endpoint) answerTo(request *http.Request) Answer {
	pod, agents := e.podOf(request)
	command := strings.Join(request.URL.Query()[corev1.ExecCommandParam], " ")
	for _, agent := range agents {
		for _, answer := range agent.Exec {
			if strings.Contains(command, answer.Contains) {
				answer.Output = fill(answer.Output, pod)
				return answer
			}
		}
	}
	return Answer{}
}

// ExecInContainer implements remotecommand.Executor.
func (a Answer) ExecInContainer(
	_ context.Context, _, _, _ string, _ []string, _ io.Reader, stdout, _ io.WriteCloser, _ bool, _ <-chan remotecommand.TerminalSize, _ time.Duration,
) (err error) {
	if stdout != nil && a.Output != "" {
		_, err = io.WriteString(stdout, a.Output)
	}
	if a.ExitCode != 0 {
		return exec.CodeExitError{Err: fmt.Errorf("exit status %d", a.ExitCode), Code: a.ExitCode}
	}
	return err
}
