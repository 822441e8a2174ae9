package rule

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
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

// When words Seconds, in hours and minutes once there are that many.
func (e Event) When() string {
	if since := time.Duration(e.Seconds * float64(time.Second)); since >= time.Hour {
		return "+" + since.Round(time.Millisecond).String()
	}
	return fmt.Sprintf("%+.3fs", e.Seconds)
}

const (
	// TimelineHead is how many events stand before the gap in a timeline that was shortened.
	TimelineHead = 4
	timelineTail = 2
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
			Bytes:   w.Bytes, Status: w.Response.Status, Effect: EffectOf(w), Ledger: w.Seq,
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
