package wire

import (
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
)

// Event reads an Event of either API group, or a patch for one.
func Event(body []byte) (reason string, warning bool) {
	var (
		core  corev1.Event
		newer eventsv1.Event
	)
	switch envelope, isProtobuf := unwrap(body); {
	case !isProtobuf:
		// The two have the same names for what is read here.
		unmarshalText(body, &core)
	case envelope.APIVersion == "v1":
		_ = core.Unmarshal(envelope.Raw)
	case newer.Unmarshal(envelope.Raw) == nil:
		core.Reason, core.Type = newer.Reason, newer.Type
	}
	return core.Reason, core.Type == corev1.EventTypeWarning
}
