package evidence

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// The resources that configure admission webhooks.
var (
	Mutating   = schema.GroupResource{Group: "admissionregistration.k8s.io", Resource: "mutatingwebhookconfigurations"}
	Validating = schema.GroupResource{Group: Mutating.Group, Resource: "validatingwebhookconfigurations"}
)

// Webhooks names the configurations that the profile installed, or that the operator wrote.
func Webhooks(h *history.History, resource schema.GroupResource) []string {
	var names []string
	for _, configuration := range h.Resource(resource).Objects {
		if configuration.Name != "" && (configuration.Part == ledger.Installed ||
			slices.ContainsFunc(configuration.Writes, func(w *history.Write) bool { return w.Operator == h.Operator })) {
			names = append(names, configuration.Name)
		}
	}
	return names
}
