package evidence

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// templated are the resources that keep pods running from a podTemplate. A Job's pods are meant to end, and a CronJob's next ones to differ.
var templated = []string{
	"deployments.apps", "statefulsets.apps", "daemonsets.apps", "replicasets.apps", "replicationcontrollers",
	"rollouts.argoproj.io", "deploymentconfigs.apps.openshift.io", "services.serving.knative.dev", "virtualmachines.kubevirt.io",
	"clonesets.apps.kruise.io", "statefulsets.apps.kruise.io", "daemonsets.apps.kruise.io",
}

// IsWorkload reports whether an object keeps pods running, or is such a pod.
func IsWorkload(h *history.History, object *history.Object) bool {
	if !object.Is("pods") {
		return slices.ContainsFunc(templated, object.Is)
	}
	ofJob := slices.ContainsFunc(h.Ancestors(object, ledger.Lineage{}), func(owner *history.Object) bool { return owner.Is("jobs.batch") })
	return !ofJob
}

// Workloads lists those that the earlier release has left for a control, and those that it made for no one copy.
func Workloads(h *history.History, c *history.Copy) (workloads []*history.Object) {
	objects := slices.Clone(c.Members)
	for _, w := range h.Writes {
		if w.Operator == h.EarlierRelease && w.Created() && w.SoleCopy() == nil {
			objects = append(objects, w.Target)
		}
	}
	until := h.Last.Seq + 1
	if start, upgraded := h.Phase(ledger.PhaseStart); upgraded {
		until = start.Seq
	}
	for _, object := range objects {
		if left := object.Before(until); left != nil && !left.Deleted && IsWorkload(h, object) && !slices.Contains(workloads, object) {
			workloads = append(workloads, object)
		}
	}
	return workloads
}
