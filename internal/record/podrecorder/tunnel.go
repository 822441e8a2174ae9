package podrecorder

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// tunnel is a port-forward with one stream. Unlike kubectl's, it opens no port on this machine.
type tunnel struct {
	io.ReadWriter
	io.Closer
}

func dial(client *kube.Client, pod *corev1.Pod) (io.ReadWriteCloser, error) {
	url := client.Typed.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("portforward").URL()
	websocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, client.Config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(client.Config)
	if err != nil {
		return nil, err
	}
	older := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	connection, _, err := portforward.NewFallbackDialerForStreaming(websocket, older, func(error) bool { return true }).Dial(portforward.PortForwardProtocolV1Name)
	if err != nil {
		return nil, err
	}

	open := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(linkPort))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return connection.CreateStream(headers)
	}
	failures, err := open(corev1.StreamTypeError)
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	data, err := open(corev1.StreamTypeData)
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	go func() {
		// The node writes here if nothing listens, and may leave the data stream open.
		if text, _ := io.ReadAll(failures); len(text) > 0 {
			_ = connection.Close()
		}
	}()
	return tunnel{data, connection}, nil
}
