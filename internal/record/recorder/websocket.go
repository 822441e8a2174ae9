package recorder

import (
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/websocket"

	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// A watch by WebSocket is an ordinary watch between the recorder and the API server, and is recorded as one.
// The recorder does not decline the upgrade, since a bare WebSocket library has no plain HTTP to fall back on.

const (
	protocolHeader = "Sec-WebSocket-Protocol"
	// bearerProtocol starts the subprotocol in which a client that can set no header sends its token.
	bearerProtocol = "base64url.bearer.authorization.k8s.io."
)

// withoutUpgrade turns the headers of a WebSocket's handshake into those of a plain request by the same user.
func withoutUpgrade(header http.Header) {
	if token := takeToken(header); token != "" && header.Get("Authorization") == "" {
		header.Set("Authorization", "Bearer "+token)
	}
	for name := range header {
		if name == "Connection" || name == "Upgrade" || strings.HasPrefix(name, "Sec-Websocket-") {
			header.Del(name)
		}
	}
}

// takeToken removes the token from the subprotocols, so that it is never echoed.
func takeToken(header http.Header) (token string) {
	offered := strings.Split(strings.Join(header.Values(protocolHeader), ","), ",")
	others := slices.DeleteFunc(offered, func(protocol string) bool {
		encoded, isToken := strings.CutPrefix(strings.TrimSpace(protocol), bearerProtocol)
		if isToken {
			decoded, _ := base64.RawURLEncoding.DecodeString(encoded) // The API server refuses what comes of a bad one.
			token = string(decoded)
		}
		return isToken
	})
	header.Set(protocolHeader, strings.Join(others, ","))
	return token
}

// serveWebSocket sends each event as one message. It uses the API server's own library, so the same handshakes succeed.
// hungUp must make the events end.
func serveWebSocket(response http.ResponseWriter, request *http.Request, events *wire.Frames, hungUp func()) {
	request = request.Clone(request.Context())
	takeToken(request.Header)
	websocket.Handler(func(socket *websocket.Conn) {
		defer socket.Close()
		go func() {
			_, _ = io.Copy(io.Discard, socket) // Reading also answers pings.
			hungUp()
		}()
		for {
			frame, err := events.Next()
			if err != nil {
				return
			}
			payload, isText := events.Message(frame)
			if !isText {
				socket.PayloadType = websocket.BinaryFrame
			}
			if _, err := socket.Write(payload); err != nil {
				return
			}
		}
	}).ServeHTTP(response, request)
}
