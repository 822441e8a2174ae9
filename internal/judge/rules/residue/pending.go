package residue

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// PendingDeletion is a deletion that only kube-controller-manager would finish.
type PendingDeletion struct {
	Control *history.Copy
	Object  *history.Object
	// WaitsFor is such as "garbage collection".
	WaitsFor string
	// Unfinalized says that the operator has a finalizer on the object, and was never asked to remove it.
	Unfinalized bool
}

// PendingDeletions lists those that each control had when it was due, or has now.
func PendingDeletions(h *history.History, controls []*history.Copy) (pending []PendingDeletion) {
	if !h.Cluster.NoControllerManager {
		return nil
	}
	f := finalizersOf(h)
	unrelated := slices.DeleteFunc(h.OwnWrites(h.Writes), func(w *history.Write) bool {
		return !w.Deletes() || !w.Response.OK() || len(w.Target.Related) > 0
	})
	for _, control := range controls {
		if control.Role == ledger.Decoy {
			continue
		}
		seq := h.Last.Seq + 1
		if due, isDue := control.Step(ledger.Due); isDue {
			seq = due.Seq
		}
		objects := slices.Clone(control.Members)
		deleted, wasDeleted := control.Step(ledger.Delete)
		for _, w := range unrelated {
			// Nothing says which control such a deletion is for.
			if wasDeleted && w.Seq > deleted.Entry.Began {
				objects = append(objects, w.Target)
			}
		}
		for _, object := range objects {
			if cause := waitsFor(h, object, seq); cause != "" {
				version := object.Before(seq)
				unfinalized := !version.Deleting && slices.ContainsFunc(version.Finalizers, f.isOperators)
				pending = append(pending, PendingDeletion{control, object, cause, unfinalized})
			}
		}
	}
	return pending
}

// waitsFor says what kube-controller-manager would have done to delete an object before an entry, or returns "".
func waitsFor(h *history.History, object *history.Object, seq int) string {
	version := object.Before(seq)
	if version == nil || version.Deleted {
		return ""
	}
	if i := slices.IndexFunc(version.Finalizers, ledger.IsBuiltInFinalizer); version.Deleting && i >= 0 {
		return "the removal of its finalizer " + version.Finalizers[i]
	}
	// The operator's finalizer on a Namespace sample has no reason to wait for that Namespace itself.
	if version.Deleting && object.Is("namespaces") && object.Part != ledger.Self {
		return "the namespace controller"
	}
	if version.Deleting {
		return ""
	}
	if object.Namespace != "" {
		namespace := h.NamespaceNamed(object.Namespace).Before(seq)
		if namespace != nil && namespace.Deleting {
			return "the deletion of its namespace"
		}
	}
	// Ancestors leaves out a copy whose fixed name the next one has taken.
	candidates := h.Ancestors(object, version.Lineage)
	for _, c := range object.Related {
		candidates = append(candidates, c.Self)
	}
	if isGarbage(version, candidates, seq) {
		return "garbage collection"
	}
	return ""
}

// isGarbage reports whether each of a version's owners had gone before an entry, or was garbage itself. An unknown owner has not.
func isGarbage(version *history.Version, candidates []*history.Object, seq int) bool {
	for _, reference := range version.Owners {
		owner, others := lastVersionOf(reference.UID, candidates, seq)
		if owner == nil || !owner.Deleted && !isGarbage(owner, others, seq) {
			return false
		}
	}
	return len(version.Owners) > 0
}

// lastVersionOf finds a uid, whose name may since have passed on. The other objects are returned, so that a circle of owners ends.
func lastVersionOf(uid string, objects []*history.Object, seq int) (*history.Version, []*history.Object) {
	for i, object := range objects {
		for _, version := range slices.Backward(object.Versions) {
			if version.Seq < seq && version.UID == uid {
				return version, slices.Concat(objects[:i], objects[i+1:])
			}
		}
	}
	return nil, nil
}
