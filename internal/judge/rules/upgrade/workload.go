package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

const podTemplate pointer.Pointer = "/spec/template"

// templated are the resources that keep pods running from a podTemplate. A Job's pods are meant to end, and a CronJob's next ones to differ.
var templated = []string{
	"deployments.apps", "statefulsets.apps", "daemonsets.apps", "replicasets.apps", "replicationcontrollers",
	"rollouts.argoproj.io", "deploymentconfigs.apps.openshift.io", "services.serving.knative.dev", "virtualmachines.kubevirt.io",
	"clonesets.apps.kruise.io", "statefulsets.apps.kruise.io", "daemonsets.apps.kruise.io",
}

func isWorkload(h *history.History, object *history.Object) bool {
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
		if left := object.Before(until); left != nil && !left.Deleted && isWorkload(h, object) && !slices.Contains(workloads, object) {
			workloads = append(workloads, object)
		}
	}
	return workloads
}

// AtRest checks that no one has changed a control's objects since a time, but for timestamps and heartbeats.
// Work that the earlier release has yet to do would be taken for the upgrade's.
func AtRest(h *history.History, c *history.Copy, since time.Duration, statusCounts bool) string {
	for _, member := range slices.Concat(c.Members, Workloads(h, c)) {
		matters := func(change ledger.Change) bool {
			isNews := change.Substantial() && !policy.Beats(h.Heartbeats(c), change.Path) && (statusCounts || !change.Path.Within("/status"))
			return isNews || change.Path.Within(podTemplate)
		}
		for _, version := range slices.Backward(member.Versions) {
			if version.At < since || member.IsLease() {
				break
			}
			if version.Previous == nil || version.Deleted || slices.ContainsFunc(version.Changes, matters) {
				return fmt.Sprintf("%s %s does not come to rest", h.Kind(member.Ref), member.Path())
			}
		}
	}
	return ""
}

// wholeObject stands for the fields of a roll that deletes or evicts its target.
const wholeObject pointer.Pointer = ""

// containerImage is the one field of a running pod whose change restarts a container.
var containerImage = regexp.MustCompile(`^/spec/(containers|initContainers)/\d+/image$`)

// rolledBy lists the fields by which a write has pods replaced or restarted.
func rolledBy(h *history.History, w *history.Write) (fields []pointer.Pointer) {
	if !w.Response.OK() || w.Target.Name == "" {
		return nil
	}
	known := isWorkload(h, w.Target)
	if w.Deletes() || w.Subresource == "eviction" {
		if known && !hasEnded(w.Found()) {
			return []pointer.Pointer{wholeObject}
		}
		return nil
	}
	for _, change := range w.Changes() {
		switch {
		case w.Object.Is("pods"):
			if known && containerImage.MatchString(string(change.Path)) {
				fields = append(fields, change.Path)
			}
		case known && change.Path.Within(podTemplate):
			fields = append(fields, change.Path)
		case w.Part == "" && change.Path.Within(podTemplate+"/spec/containers"):
			// A child of a kind that is not listed shows by this that it runs pods.
			fields = append(fields, change.Path)
		}
	}
	return fields
}

func hasEnded(pod *history.Version) bool {
	return pod != nil && slices.Contains([]string{"Succeeded", "Failed"}, pod.Fields["status.phase"])
}
