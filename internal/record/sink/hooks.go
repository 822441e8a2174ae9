package sink

import (
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
)

// Hooks is the Sink for a chart's install hooks. What they create is part of the install, such as a CRD or a
// certificate's Secret, so the operator may treat it as its own.
type Hooks struct{ *Sink }

// Admit marks a new object before the API server has it, since the operator may write to it before the hook has its answer.
func (h Hooks) Admit(arrival recorder.Arrival) (recorder.Admission, error) {
	admission, err := h.Sink.Admit(arrival)
	ref := arrival.Object
	isStored := err == nil && admission.Refusal == "" && !admission.Rewrite.DryRun
	if !isStored || !arrival.MayCreate() || ref.Name == "" || ref.IsEvent() {
		return admission, err
	}
	isNew := history.Read(h.Journal, func(past *history.History) bool {
		object := past.Object(ref)
		return !object.Exists() && object.Part == ""
	})
	if isNew {
		h.Journal.Record(ledger.Entry{Place: &ledger.Place{Object: ref, Part: ledger.Installed}})
	}
	return admission, nil
}
