// Package sink takes what a recorder sees into the ledger. It lists what writes
// make, and on a shared cluster it keeps them from what the run did not make.
package sink

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/internal/cluster/inventory"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// Sink implements recorder.Sink for one operator.
type Sink struct {
	Operator string
	*observer.Observer
	// UnderTest has the credentials that the operator generates followed.
	UnderTest bool
	// Inventory is nil unless the cluster outlives the run.
	Inventory *inventory.Inventory
	// Endangers reports whether a write would be a finding against what the run did not make, and RunCondition
	// returns a matchCondition's expression for the run's own requests. Only a shared cluster needs them.
	Endangers    func(*history.History, ledger.Request) bool
	RunCondition func(context.Context) (string, error)
	// Disturb, if set, may act before a request is recorded, and chooses its fault. An error drops the request.
	Disturb func(ledger.Request) (recorder.Fault, error)
	// Fail ends the run.
	Fail func(error)

	// creations maps the Seq of each write in flight that may make an object to its inventory.Target.
	creations sync.Map
	// noted holds the format of each note that was made.
	noted sync.Map
}

const (
	// bookkeepingTimeout bounds the harness's own requests on behalf of one of the operator's.
	bookkeepingTimeout = 30 * time.Second
	messageLength      = 240
)

// Admit records a request before the API server has it.
func (s *Sink) Admit(arrival recorder.Arrival) (admission recorder.Admission, err error) {
	if s.Journal.Full() {
		return admission, ledger.ErrFull
	}
	request := arrival.Request
	request.Operator = s.Operator
	for _, value := range arrival.Secret.Values {
		s.Secrets.Add(value)
	}
	target := inventory.Target{
		Resource:  request.Object.GroupResource().WithVersion(arrival.Version),
		Namespace: request.Object.Namespace,
		Name:      request.Object.Name,
	}
	acts := request.Write || request.IsSession()
	if acts {
		s.BeforeWrite(target.Resource, request.Object, arrival.OwnerReferences)
		request.Marker = cmp.Or(s.Marker.Find([]byte(request.Body)), s.Marker.Find(request.Binary))
		if request.Withheld == "" && s.Foreign(request.Object) {
			request.Withheld = ledger.WithheldForeign
		}
	}

	if s.Disturb != nil {
		if admission.Fault, err = s.Disturb(request); err != nil {
			return admission, err
		}
	}
	// What asks for one name, as a get does, is after something that the operator needs.
	admission.Hides = s.Shared && request.Object.Name == ""
	var mayCreate bool
	if acts && s.Inventory != nil && (!request.Object.IsEvent() || !s.Inventory.Owns(target.Namespace)) {
		if mayCreate, err = s.prepare(&admission, request, target); err != nil {
			s.Fail(err)
			return admission, err
		}
	}

	request.Write = request.Write && !admission.Rewrite.DryRun
	admission.Seq = s.Journal.Record(ledger.Entry{Request: &request})
	if arrival.Write && s.UnderTest {
		s.Generated.Sent(admission.Seq, request, arrival.Secret)
	}
	if admission.Refusal != "" {
		s.Answer(ledger.Response{Request: admission.Seq, Status: http.StatusForbidden, Message: admission.Refusal})
	} else if mayCreate {
		s.creations.Store(admission.Seq, target)
	}
	return admission, nil
}

// prepare makes a write safe for a cluster that outlives the run.
func (s *Sink) prepare(admission *recorder.Admission, request ledger.Request, target inventory.Target) (mayCreate bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), bookkeepingTimeout)
	defer cancel()
	if s.Shared {
		admission.Rewrite, admission.Refusal = s.guard(ctx, request, target)
	}
	if admission.Refusal != "" || admission.Rewrite.DryRun {
		return false, nil
	}
	return s.list(ctx, request, target)
}

func (s *Sink) madeByRun(ref ledger.Ref) bool {
	return history.Read(s.Journal, func(h *history.History) bool { return h.MadeByRun(h.Object(ref)) })
}

// list enters into the inventory what a write may leave behind.
func (s *Sink) list(ctx context.Context, request ledger.Request, target inventory.Target) (mayCreate bool, err error) {
	err = s.Inventory.Credit(ctx, request.Manager)
	if err == nil && s.madeByRun(request.Object) {
		err = s.Inventory.Touch(ctx, target)
	}
	if err != nil || !request.MayCreate() {
		return false, err
	}
	if s.Stored(request.Object) != nil {
		// It may be gone by the time that the write arrives.
		return true, nil
	}
	return true, s.Inventory.Intend(ctx, target)
}

// Answer records a response.
func (s *Sink) Answer(response ledger.Response) {
	if target, mayCreate := s.creations.LoadAndDelete(response.Request); mayCreate {
		if err := s.settle(target.(inventory.Target), response); err != nil {
			s.Fail(err)
		}
	}
	// A refusal may quote the value, so it is masked before it is cut.
	text := s.Secrets.MaskText(response.Message)
	if len(text) > messageLength {
		text = text[:messageLength/2] + " ... " + text[len(text)-messageLength/2:]
	}
	response.Message = strings.ToValidUTF8(text, "")
	s.Journal.Record(ledger.Entry{Response: &response})
}

func (s *Sink) settle(target inventory.Target, response ledger.Response) error {
	ctx, cancel := context.WithTimeout(context.Background(), bookkeepingTimeout)
	defer cancel()
	switch {
	case response.Status == http.StatusCreated && len(response.Objects) == 1:
		target.Name = response.Objects[0].Name
		return s.Inventory.Confirm(ctx, target, types.UID(response.Objects[0].UID))
	case response.Status < http.StatusInternalServerError:
		return s.Inventory.Withdraw(ctx, target)
	}
	return nil
}

// Deliver records what the operator was sent.
func (s *Sink) Deliver(delivery ledger.Delivery) {
	s.Journal.Record(ledger.Entry{Delivery: &delivery})
}
