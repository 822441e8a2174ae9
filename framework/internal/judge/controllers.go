package judge

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// With no kube-controller-manager some deletions never finish. An operator may rightly wait for
// one, try it again, or say so in Events, and the rules on those things cannot judge its copy.

// pendingDeletion is a deletion that only kube-controller-manager would finish.
type pendingDeletion struct {
	control *history.Copy
	object  *history.Object
	// waitsFor is such as "garbage collection".
	waitsFor string
	// unfinalized says that the operator has a finalizer on the object, and was never asked to remove it.
	unfinalized bool
}

// pendingDeletions lists those that each control had when it was due, or has now.
func pendingDeletions(h *history.History, controls []*history.Copy) (pending []pendingDeletion) {
	if !h.Cluster.NoControllerManager {
		return nil
	}
	f := finalizersOf(h)
	unrelated := slices.DeleteFunc(operatorWrites(h, h.Writes), func(w *history.Write) bool {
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
				pending = append(pending, pendingDeletion{control, object, cause, unfinalized})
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
		namespace := h.Object(ledger.Ref{Resource: "namespaces", Name: object.Namespace}).Before(seq)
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

func (p pendingDeletion) reason(h *history.History) string {
	return fmt.Sprintf("it needs kube-controller-manager, which this cluster lacks: %s waits for %s", objectOf(h, p.object.Ref), p.waitsFor)
}

// explains reports whether a finding may be no more than the operator's answer to the deletion.
func (p pendingDeletion) explains(h *history.History, finding Finding) bool {
	if !slices.Contains([]string{"residue", "quiet", "events", "restart"}, finding.Rule) {
		return false
	}
	if finding.Rule == "residue" && finding.Warning {
		// What was left behind is left all the same, unless it is on its way out.
		return finding.Object == objectOf(h, p.object.Ref)
	}
	if finding.of != nil {
		return finding.of == p.control
	}
	return finding.Object == objectOf(h, p.control.Object) || finding.Object == objectOf(h, p.object.Ref)
}

// unjudged holds the checks that needed kube-controller-manager, each with the reason and then the findings that were set aside.
type unjudged map[string][]string

// setAsideUnjudged takes out the findings that the lack of kube-controller-manager may have caused.
func setAsideUnjudged(h *history.History, findings []Finding) ([]Finding, unjudged) {
	pending, checks := pendingDeletions(h, h.Copies), unjudged{}
	skip := func(check string, p pendingDeletion) {
		if checks[check] == nil {
			checks[check] = []string{p.reason(h)}
		}
	}
	for _, p := range pending {
		// A pass would say that the child can go, which nothing has tried.
		if check := p.control.Check; p.unfinalized && (check == checkResidueDeleted || check == checkResidueUnmatched) {
			skip(check, p)
		}
	}
	var kept []Finding
	for _, finding := range findings {
		i := slices.IndexFunc(pending, func(p pendingDeletion) bool { return p.explains(h, finding) })
		if i < 0 {
			kept = append(kept, finding)
		} else if !finding.Warning {
			skip(finding.Check, pending[i])
			checks[finding.Check] = append(checks[finding.Check], "not judged: "+finding.Message)
		}
	}
	return kept, checks
}

// apply turns a pass into a skip. A finding on another control, a doubt and an error all stand.
func (u unjudged) apply(result Result) Result {
	said := u[result.ID]
	if said == nil {
		return result
	}
	notes := said[:min(len(said), 2)]
	if result.Verdict == Pass || result.Verdict == Warn {
		result.Verdict, result.Summary, notes = Skip, said[0], notes[1:]
	}
	result.Notes = append(result.Notes, notes...)
	return result
}
