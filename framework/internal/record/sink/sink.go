// Package sink takes what a recorder sees into the ledger. It lists what writes
// make, and on a shared cluster it refuses those that would do harm.
package sink

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/handsoff-e2e/handsoff/framework/internal/cluster/inventory"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/observer"
	"github.com/handsoff-e2e/handsoff/framework/internal/record/recorder"
)

// Intake implements recorder.Keeper for one operator.
type Intake struct {
	Operator string
	Observer *observer.Observer
	// Inventory is nil unless the cluster outlives the run.
	Inventory *inventory.Inventory
	// Endangers reports whether a write would harm what the run did not make. Only a shared cluster needs it.
	Endangers func(*history.History, ledger.Request) bool
	// Disturb, if set, may act before a request is recorded, and chooses its fault. An error drops the request.
	Disturb func(ledger.Request) (recorder.Fault, error)
	// Fail ends the run.
	Fail func(error)

	// creations maps the Seq of each write in flight that may make an object to its inventory.Target.
	creations sync.Map
	noted     sync.Once
}

const (
	refusal = "handsoff keeps this write from an object that the run did not make"
	// bookkeepingTimeout bounds the harness's own requests on behalf of one of the operator's.
	bookkeepingTimeout = 30 * time.Second
	messageLength      = 240
)

// Admit records a request before the API server has it.
func (i *Intake) Admit(arrival recorder.Arrival) (admission recorder.Admission, err error) {
	if i.Observer.Journal.Full() {
		return admission, ledger.ErrFull
	}
	request := arrival.Request
	request.Operator = i.Operator
	for _, value := range arrival.Secrets {
		i.Observer.Secrets.Add(value)
	}
	target := inventory.Target{Resource: request.Object.GroupResource().WithVersion(arrival.Version), Namespace: request.Object.Namespace, Name: request.Object.Name}
	if request.Write {
		i.Observer.BeforeWrite(target.Resource, request.Object, arrival.OwnerReferences)
		request.Marker = cmp.Or(i.Observer.Marker.Find([]byte(request.Body)), i.Observer.Marker.Find(request.Binary))
		if request.Withheld == "" && i.Observer.Foreign(request.Object) {
			request.Withheld = ledger.WithheldForeign
		}
	}

	if i.Disturb != nil {
		if admission.Fault, err = i.Disturb(request); err != nil {
			return admission, err
		}
	}
	var mayCreate bool
	if request.Write && i.Inventory != nil && !request.Object.IsEvent() {
		ctx, cancel := context.WithTimeout(context.Background(), bookkeepingTimeout)
		defer cancel()
		if i.Observer.Shared && i.endangers(ctx, request, target) {
			admission.Refusal = refusal
			i.noted.Do(func() {
				i.Observer.Journal.Remark("", ledger.Note, "the recorder refused writes by "+i.Operator+" to objects that the run did not make")
			})
		} else if mayCreate, err = i.list(ctx, request, target); err != nil {
			i.Fail(err)
			return admission, err
		}
	}

	admission.Seq = i.Observer.Journal.Record(ledger.Entry{Request: &request})
	if admission.Refusal != "" {
		i.Answer(ledger.Response{Request: admission.Seq, Status: http.StatusForbidden, Message: refusal})
	} else if mayCreate {
		i.creations.Store(admission.Seq, target)
	}
	return admission, nil
}

func (i *Intake) madeByRun(ref ledger.Ref) bool {
	return history.Read(i.Observer.Journal, func(h *history.History) bool { return h.MadeByRun(h.Object(ref)) })
}

// endangers decides on the object as it is now. An older version could spare a bad write, or make a finding of a good one.
func (i *Intake) endangers(ctx context.Context, request ledger.Request, target inventory.Target) bool {
	journal := i.Observer.Journal
	if i.madeByRun(request.Object) {
		return false
	}
	if target.Name != "" {
		i.Observer.CatchUp(ctx, target.Resource, request.Object)
	}
	// An operator's watch can show it its own creation before the answer does.
	unnamed := request.Object
	unnamed.Name = ""
	journal.Await(ctx, func(h *history.History, _ time.Duration) string {
		creating := func(w *history.Write) bool { return w.InFlight() && w.MayCreate() }
		if h.Object(request.Object).Exists() && slices.ContainsFunc(slices.Concat(h.Object(request.Object).Writes, h.Object(unnamed).Writes), creating) {
			return "a creation is in flight"
		}
		return ""
	})
	return history.Read(journal, func(h *history.History) bool { return i.Endangers(h, request) })
}

// list enters into the inventory what a write may leave behind.
func (i *Intake) list(ctx context.Context, request ledger.Request, target inventory.Target) (mayCreate bool, err error) {
	err = i.Inventory.Credit(ctx, request.Manager)
	if err == nil && i.madeByRun(request.Object) {
		err = i.Inventory.Touch(ctx, target)
	}
	if err != nil || !request.MayCreate() {
		return false, err
	}
	if i.Observer.Stored(request.Object) != nil {
		// It may be gone by the time that the write arrives.
		return true, nil
	}
	return true, i.Inventory.Intend(ctx, target)
}

// Answer records a response.
func (i *Intake) Answer(response ledger.Response) {
	if target, mayCreate := i.creations.LoadAndDelete(response.Request); mayCreate {
		if err := i.settle(target.(inventory.Target), response); err != nil {
			i.Fail(err)
		}
	}
	// A refusal may quote the value, so it is masked before it is cut.
	text := i.Observer.Secrets.MaskText(response.Message)
	if len(text) > messageLength {
		text = text[:messageLength/2] + " ... " + text[len(text)-messageLength/2:]
	}
	response.Message = strings.ToValidUTF8(text, "")
	i.Observer.Journal.Record(ledger.Entry{Response: &response})
}

func (i *Intake) settle(target inventory.Target, response ledger.Response) error {
	ctx, cancel := context.WithTimeout(context.Background(), bookkeepingTimeout)
	defer cancel()
	switch {
	case response.Status == http.StatusCreated && len(response.Objects) == 1:
		target.Name = response.Objects[0].Name
		return i.Inventory.Confirm(ctx, target, types.UID(response.Objects[0].UID))
	case response.Status < http.StatusInternalServerError:
		return i.Inventory.Withdraw(ctx, target)
	}
	return nil
}

// Deliver records what the operator was sent.
func (i *Intake) Deliver(delivery ledger.Delivery) {
	i.Observer.Journal.Record(ledger.Entry{Delivery: &delivery})
}
