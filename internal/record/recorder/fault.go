package recorder

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// Fault is what goes wrong with a request. The zero Fault is none.
type Fault struct {
	// Status, if set, is the answer, and the API server is not asked. 410 is for a watch.
	Status int
	// Message, if set, is the reason that such an answer gives.
	Message string
	// Delay holds back the API server's answer, and Lose drops it.
	Delay time.Duration
	Lose  bool
}

const injected = "a fault that handsoff injected"

func (r *Recorder) inject(response http.ResponseWriter, request *http.Request, c call) {
	message := cmp.Or(c.Fault.Message, injected)
	r.config.Sink.Answer(ledger.Response{Request: c.Seq, Status: c.Fault.Status, Message: message, Injected: true})
	if c.Fault.Status != http.StatusGone {
		refuse(response, c.Fault.Status, message)
		return
	}
	// The API server opens such a watch, and then ends it with an event.
	var event bytes.Buffer
	_ = json.NewEncoder(&event).Encode(struct { // It holds only strings and numbers.
		Type   watch.EventType `json:"type"`
		Object metav1.Status   `json:"object"`
	}{watch.Error, failure(http.StatusGone, "too old resource version: "+injected)})
	if c.webSocketWatch {
		serveWebSocket(response, request, wire.NewFrames(&event, "application/json"), func() {})
		return
	}
	response.Header().Set("Content-Type", "application/json")
	_, _ = event.WriteTo(response) // The caller may be gone.
}

// holdBack runs once the answer is in the ledger, and before the operator has it.
func (f Fault) holdBack(ctx context.Context, clock Clock) {
	if f.Delay > 0 {
		clock.Sleep(ctx, f.Delay)
	}
	if f.Lose {
		panic(http.ErrAbortHandler) // This is how a handler resets its stream.
	}
}

// refuse answers as the API server would.
func refuse(response http.ResponseWriter, status int, message string) {
	response.Header().Set("Content-Type", "application/json")
	if status == http.StatusTooManyRequests {
		response.Header().Set("Retry-After", "1")
	}
	response.WriteHeader(status)
	_ = json.NewEncoder(response).Encode(failure(status, message)) // The caller may be gone.
}

var reasons = map[int]metav1.StatusReason{
	http.StatusForbidden: metav1.StatusReasonForbidden, http.StatusConflict: metav1.StatusReasonConflict, http.StatusGone: metav1.StatusReasonExpired,
	http.StatusTooManyRequests: metav1.StatusReasonTooManyRequests, http.StatusInternalServerError: metav1.StatusReasonInternalError,
}

func failure(status int, message string) metav1.Status {
	return metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(status), Reason: reasons[status], Message: message,
	}
}
