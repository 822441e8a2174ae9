package wire

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
)

// Event reads an Event of either API group, or a patch for one. happened is zero where the body does not say.
func Event(body []byte) (reason string, warning bool, happened time.Time) {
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
		core.Reason, core.Type, core.EventTime = newer.Reason, newer.Type, newer.EventTime
		if newer.Series != nil {
			core.EventTime = newer.Series.LastObservedTime
		}
	}
	times := []time.Time{core.LastTimestamp.Time, core.EventTime.Time}
	if core.Series != nil {
		times = append(times, core.Series.LastObservedTime.Time)
	}
	return core.Reason, core.Type == corev1.EventTypeWarning, slices.MaxFunc(times, time.Time.Compare)
}
