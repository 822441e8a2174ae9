package repetition

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// reasons knows when others last gave the operator a reason to write.
type reasons struct {
	h *history.History
	// versions and deliveries count those of the History that have been read.
	versions, deliveries int

	anywhere history.Moment
	forCopy  map[*history.Copy]history.Moment
	// inNamespace is for the objects that lead back to no copy.
	inNamespace map[string]history.Moment
	// undoneBy names who has overwritten what the operator had just written to an object. That is a fight, and no reason.
	undoneBy map[*history.Object]string
	served   map[service]bool
}

// service says that a write to a subject was also for a copy, as where each copy notes itself on an object that all select.
type service struct {
	Subject
	forCopy *history.Copy
}

func newReasons(h *history.History) reasons {
	return reasons{
		h: h, forCopy: map[*history.Copy]history.Moment{}, inNamespace: map[string]history.Moment{}, undoneBy: map[*history.Object]string{},
		served: map[service]bool{},
	}
}

func (r *reasons) readUpTo(seq int) {
	for ; r.versions < len(r.h.Versions) && r.h.Versions[r.versions].Seq < seq; r.versions++ {
		if version := r.h.Versions[r.versions]; r.h.IsOthersChange(version) {
			r.add(r.h.Object(version.Object), version)
		}
	}
	// In a shared cluster the operator watches objects that the harness does not.
	for ; r.deliveries < len(r.h.ForeignDeliveries) && r.h.ForeignDeliveries[r.deliveries].Seq < seq; r.deliveries++ {
		if delivery := r.h.ForeignDeliveries[r.deliveries]; len(delivery.Entry.Object.Versions) == 0 && !delivery.Entry.Object.IsLease() {
			r.anywhere = delivery.Moment
		}
	}
}

func (r *reasons) add(object *history.Object, version *history.Version) {
	if rival := r.undoer(object, version); rival != "" {
		r.undoneBy[object] = rival
		return
	}
	r.anywhere = version.Moment
	for _, c := range object.Related {
		r.forCopy[c] = version.Moment
	}
	if len(object.Related) == 0 {
		r.inNamespace[object.Namespace] = version.Moment
	}
}

// undoer names the writer of a version that changes a field which the operator had changed in the one before.
func (r *reasons) undoer(object *history.Object, version *history.Version) string {
	if version.Previous == nil || object.ByHarness(version) {
		return ""
	}
	own := object.Author(version.Previous)
	overlaps := func(theirs ledger.Change) bool {
		return slices.ContainsFunc(own.Changes(), func(ours ledger.Change) bool { return ours.Path.Within(theirs.Path) || theirs.Path.Within(ours.Path) })
	}
	if own == nil || own.Operator != r.h.Operator || !slices.ContainsFunc(version.Changes, overlaps) {
		return ""
	}
	return history.WriterOf(object.Author(version), version)
}

// cameBetween reports whether there was a new reason between two writes to a subject.
func (r *reasons) cameBetween(of Subject, previous, next *history.Write) bool {
	round := r.h.RoundOf(next.Seq)
	switch {
	case of.Copy != nil && of.Copy.LastInputBefore(next.Seq).Seq > previous.Seq, round.HasInput() && !round.Holds(previous.Seq):
		return true
	case of.Writer != r.h.Operator:
		return false
	case of.Copy == nil:
		return r.anywhere.Seq > previous.Seq
	}
	return r.inNamespace[of.Copy.Object.Namespace].Seq > previous.Seq || !ordersWork(next) && r.forCopy[of.Copy].Seq > previous.Seq
}

// servesAnother reports whether a write is the first to its subject that names some copy. That copy is then its reason.
func (r *reasons) servesAnother(of Subject, w *history.Write) (isFirst bool) {
	for _, c := range w.Concerns {
		isFirst = isFirst || !r.served[service{of, c}]
		r.served[service{of, c}] = true
	}
	return isFirst
}

// ordersWork reports whether a write creates or deletes a child, or changes its spec. A Deployment's pods may be why
// the operator writes a status. They are not why it rolls that Deployment once more, as they come and go for that very change.
func ordersWork(w *history.Write) bool {
	isToSpec := func(change ledger.Change) bool { return change.Path.Within("/spec") }
	return !w.Object.IsEvent() && (w.Created() || w.Deletes() || slices.ContainsFunc(w.Changes(), isToSpec))
}
