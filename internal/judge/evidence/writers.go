package evidence

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// controlPlane are the field managers that any cluster has.
var controlPlane = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"}

// Unexplained names a change to a decoy, or to what belongs to it, that no known writer made.
func Unexplained(h *history.History) string {
	w := writersOf(h)
	for _, c := range h.Copies {
		if c.Role != ledger.Decoy {
			continue
		}
		for _, member := range c.Members {
			for _, version := range member.Versions {
				if version.Deleted || member.ByHarness(version) || member.Author(version) != nil {
					continue
				}
				if doubt := w.doubt(c, member, version); doubt != "" {
					return fmt.Sprintf("%s (ledger.jsonl:%d)", doubt, version.Seq)
				}
			}
		}
	}
	return ""
}

// writers sorts the names in managedFields.
type writers struct {
	*history.History
	// operators were seen at the operator's recorder, and residents are known to be in the cluster without it.
	operators, residents map[string]bool
}

func writersOf(h *history.History) writers {
	w := writers{h, map[string]bool{}, map[string]bool{}}
	for _, write := range h.Writes {
		if write.Operator == h.Operator {
			w.operators[write.StoredManager()] = true
		}
	}
	for _, manager := range h.Cluster.OtherWriters {
		delete(w.operators, manager)
	}
	for _, manager := range slices.Concat(controlPlane, h.Cluster.OtherWriters, h.EarlierManagers) {
		w.residents[manager] = true
	}
	return w
}

// doubt takes a version that neither the harness nor a recorded write produced.
func (w writers) doubt(c *history.Copy, member *history.Object, version *history.Version) string {
	decoy := w.Kind(c.Object) + " " + c.Object.Path()
	marked := member == c.Self && slices.ContainsFunc(version.Changes, marksObject)
	byOther := slices.ContainsFunc(version.Managers, func(manager string) bool { return !w.operators[manager] })
	switch {
	case marked && !byOther:
		return fmt.Sprintf("the metadata of the decoy %s changed, and no known writer changed it", decoy)
	case !w.Cluster.Unaudited || len(version.Managers) == 0:
		return ""
	case !byOther:
		return fmt.Sprintf("%s wrote to %s %s around the recorder, and that belongs to the decoy %s; "+
			"if another program has that name, list it under `cluster.otherWriters`", version.Managers[0], w.Kind(member.Ref), member.Path(), decoy)
	case marked && !slices.ContainsFunc(version.Managers, func(manager string) bool { return w.residents[manager] }):
		return fmt.Sprintf("%s changed the metadata of the decoy %s; with no audit log, that may be %s going around the recorder; "+
			"if it is not, list it under `cluster.otherWriters`", version.Managers[0], decoy, w.Operator)
	}
	return ""
}

// marksObject passes over removed finalizers, for which managedFields credits no one.
func marksObject(change ledger.Change) bool {
	return change.Path.Within("/metadata/labels") || change.Path.Within("/metadata/annotations") ||
		change.Path.Within("/metadata/finalizers") && change.Op == ledger.Add
}
