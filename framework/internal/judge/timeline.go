package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Event is one write in a finding's timeline.
type Event struct {
	// Seconds counts from the harness's last step on the object, or from the operator's start.
	Seconds float64 `json:"seconds"`
	// Writer is set where it is a neighbour.
	Writer string `json:"writer,omitempty"`
	Verb   string `json:"verb"`
	Bytes  int    `json:"bytes"`
	Status int    `json:"status"`
	Effect string `json:"effect"`
	// Ledger is the request's line in ledger.jsonl.
	Ledger int `json:"ledger"`
}

const (
	// TimelineHead is how many events stand before the gap in a timeline that was shortened.
	TimelineHead = 4
	timelineTail = 2
	changesShown = 3
)

func timeline(h *history.History, writes []*history.Write) []Event {
	if len(writes) > TimelineHead+timelineTail {
		writes = slices.Concat(writes[:TimelineHead], writes[len(writes)-timelineTail:])
	}
	events := make([]Event, len(writes))
	for i, w := range writes {
		events[i] = Event{
			Seconds: (w.At - origin(h, writes[0])).Round(time.Millisecond).Seconds(),
			Verb:    strings.TrimSpace(strings.ToUpper(w.Verb) + " " + w.Subresource),
			Bytes:   w.Bytes, Status: w.Response.Status, Effect: effect(w), Ledger: w.Seq,
		}
		if w.Operator != h.Operator {
			events[i].Writer = w.Operator
		}
	}
	return events
}

// origin is the latest thing before a write that may have caused it.
func origin(h *history.History, w *history.Write) time.Duration {
	var latest time.Duration
	for _, process := range h.Processes {
		if process.Seq == w.Process {
			latest = process.At
		}
	}
	steps := w.Target.Steps
	if len(w.Related) > 0 {
		steps = w.Related[0].Steps
	}
	for _, step := range steps {
		if step.Entry.Began < w.Seq && step.Entry.Action.Sends() {
			latest = max(latest, min(step.At, w.At))
		}
	}
	return latest
}

func effect(w *history.Write) string {
	switch {
	case !w.Response.OK():
		return "refused: " + w.Response.Message
	case w.Created():
		return "creates it"
	case w.Deletes():
		return "deletes it"
	case w.Verb == "create" || len(w.Target.Versions) == 0:
		return "accepted"
	case len(w.Changes()) == 0:
		return "changes nothing"
	}
	return describeChanges(w.Changes())
}

var changeVerbs = map[ledger.Op]string{ledger.Add: "adds", ledger.Remove: "removes", ledger.Replace: "changes"}

// nameOf words a field of the metadata, such as "annotation demo/hash", and leaves any other a pointer.
func nameOf(path pointer.Pointer) string {
	if keys := path.Keys(); len(keys) == 3 && keys[0] == "metadata" {
		return strings.TrimSuffix(keys[1], "s") + " " + keys[2]
	}
	return string(path)
}

func describeChanges(changes []ledger.Change) string {
	var parts []string
	for _, change := range changes[:min(len(changes), changesShown)] {
		parts = append(parts, changeVerbs[change.Op]+" "+nameOf(change.Path))
	}
	if more := len(changes) - changesShown; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}
