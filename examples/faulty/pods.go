package main

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// podFaults show only where pods run.
var podFaults = map[string]trait{
	"ignores-filter-once-running": {excluded: when(isRunning, stamp)},
}

// isRunning takes a Pod or a workload.
func isRunning(e event) bool {
	containers, _, _ := unstructured.NestedSlice(e.Object, "status", "containerStatuses")
	replicas, _, _ := unstructured.NestedInt64(e.Object, "status", "readyReplicas")
	return exists(e) && (len(containers) > 0 || replicas > 0)
}
