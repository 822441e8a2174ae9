package recorder

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/streaming/pkg/httpstream/wsstream"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// The API server's own parser, so that the recorder reads a URL just as it does.
var urlParser = apirequest.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// keptBody is more than the API server accepts. The rest of a longer body is only counted.
const keptBody = 4 << 20

// call is a request that has been recorded.
type call struct {
	ledger.Request
	Admission
	webSocketWatch bool
	// carried is set for a watch.
	carried *carried
}

func (r *Recorder) receive(request *http.Request) (call, error) {
	info, err := urlParser.NewRequestInfo(request)
	if err != nil {
		return call{}, err
	}
	entry := Arrival{Request: describe(request, info), Version: info.APIVersion, Disconnects: disconnectsBefore(request)}
	if entry.IsSession() {
		entry.Lineage = r.config.Tokens.Lineage(&metav1.ObjectMeta{Name: entry.Object.Name})
	} else if info.IsResourceRequest && mayWrite(entry.Request) {
		body, err := io.ReadAll(io.LimitReader(request.Body, keptBody))
		if err != nil {
			return call{}, err
		}
		rest, err := io.Copy(io.Discard, request.Body)
		if err != nil {
			return call{}, err
		}
		setBody(request, body)
		entry.Bytes = len(body) + int(rest)

		entry.Write = !isDryRun(request, entry.Request, body)
		if entry.Write {
			r.describeBody(&entry, body)
		}
	}
	var received call
	if entry.Verb == "watch" {
		received.webSocketWatch, received.carried = wsstream.IsWebSocketRequest(request), r.resume(request, &entry.Request)
	}
	received.Request = entry.Request
	received.Admission, err = r.config.Sink.Admit(entry)
	return received, err
}

func describe(request *http.Request, info *apirequest.RequestInfo) ledger.Request {
	query := request.URL.Query()
	program, _, _ := strings.Cut(request.UserAgent(), "/")
	entry := ledger.Request{
		Verb: info.Verb, Subresource: info.Subresource, Protocol: request.Proto,
		Object:        ledger.Ref{Group: info.APIGroup, Resource: info.Resource, Namespace: info.Namespace, Name: info.Name},
		LabelSelector: query.Get("labelSelector"), FieldSelector: query.Get("fieldSelector"),
		Manager: cmp.Or(query.Get("fieldManager"), program), ContentType: request.Header.Get("Content-Type"),
	}
	entry.Manager = entry.StoredManager()
	switch {
	case !info.IsResourceRequest:
		entry.Object.Name = info.Path
	case entry.Object.Is("namespaces"):
		entry.Object.Namespace = ""
	}
	switch {
	case entry.Verb == "watch":
		entry.From = kube.Revision(query.Get("resourceVersion"))
		entry.ClientGo = isClientGo(request)
	case entry.Verb == "list":
		entry.Continues = query.Get("continue") != ""
	case entry.Verb == "patch" && strings.HasPrefix(entry.ContentType, "application/apply-patch"):
		entry.Verb = "apply"
	case entry.Verb == "get" && entry.IsSession():
		// A WebSocket opens with GET, and does what a POST would.
		entry.Verb, entry.ByGet = "create", true
	}
	return entry
}

// isClientGo knows a watch by the default User-Agent, or since the typed clients repeat timeoutSeconds as a Go duration.
func isClientGo(watch *http.Request) bool {
	seconds, err := time.ParseDuration(watch.URL.Query().Get("timeoutSeconds") + "s")
	return strings.Contains(watch.UserAgent(), ") kubernetes/") || err == nil && watch.URL.Query().Get("timeout") == seconds.String()
}

func mayWrite(entry ledger.Request) bool {
	isReview := entry.Object.Group == "authentication.k8s.io" || entry.Object.Group == "authorization.k8s.io"
	isTokenRequest := entry.Object.Is("serviceaccounts") && entry.Subresource == "token"
	return !isReview && !isTokenRequest && slices.Contains([]string{"create", "update", "patch", "apply", "delete", "deletecollection"}, entry.Verb)
}

func isDryRun(request *http.Request, entry ledger.Request, body []byte) bool {
	switch {
	case entry.Subresource == "proxy":
		return false
	case request.Method == http.MethodDelete && len(body) > 0:
		// Given a body, the API server ignores the options in the URL.
		return wire.DeleteIsDryRun(body)
	case entry.Subresource == "eviction" && wire.EvictionIsDryRun(body):
		return true
	}
	return request.URL.Query().Get("dryRun") != ""
}

// describeBody adds what a write's body tells.
func (r *Recorder) describeBody(entry *Arrival, body []byte) {
	var sent metav1.ObjectMeta
	if entry.Verb != "delete" && entry.Verb != "deletecollection" {
		if objects := wire.Decode(body, false).Objects; len(objects) == 1 {
			sent = objects[0]
		}
	}
	if entry.Verb == "create" {
		entry.Object.Name = cmp.Or(entry.Object.Name, sent.Name)
	}
	sent.Name, entry.OwnerReferences = entry.Object.Name, sent.OwnerReferences

	tokens := r.config.Tokens
	entry.Lineage = tokens.Lineage(&sent)
	entry.Tokens = tokens.Find(entry.Tokens, []byte(entry.LabelSelector))
	entry.Mentions = tokens.Find(slices.Clone(entry.Tokens), body)
	entry.Annotations = slices.Sorted(maps.Keys(sent.Annotations))
	if entry.Verb == "patch" {
		entry.Fields = wire.PatchedFields(body)
	}
	entry.OnlyRemoves = entry.Verb == "patch" && wire.OnlyRemoves(body)
	entry.OnlyMetadata = entry.Verb == "apply" && wire.OnlyMetadata(body)

	if entry.Object.IsEvent() {
		entry.Reason, entry.Warning = wire.Event(body)
	}
	switch {
	case entry.Object.IsSecret():
		entry.Withheld, entry.Secret = ledger.WithheldSecret, wire.ReadSecret(body)
	case utf8.Valid(body) && !bytes.ContainsRune(body, 0):
		entry.Body = string(body)
	default:
		entry.Binary = body
	}
}
