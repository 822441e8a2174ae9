package evidence

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/repetition"
)

// isRefusal leaves out what any operator meets in its normal work, what a size rule reports, and what the profile declares.
func isRefusal(h *history.History, w *history.Write) bool {
	routine := []int{http.StatusUnauthorized, http.StatusNotFound, http.StatusConflict, http.StatusGone, http.StatusTooManyRequests}
	return w.Operator == h.Operator && !w.InFlight() && !w.Response.OK() && !slices.Contains(routine, w.Response.Status) &&
		!w.Response.Injected && !w.Response.TooLarge && !w.Object.IsEvent() && !rule.Permits(h.Policy.Refusals, rule.AllowEntry(w))
}

// standingRefusals lists the refused writes for a copy that no later one has made up for, the newest first.
func standingRefusals(h *history.History, c *history.Copy) (standing []*history.Write) {
	// What it tried while it was being misled may rightly never be tried again.
	var misledUntil int
	for _, step := range c.Steps {
		if step.Entry.Action == ledger.Disturb {
			misledUntil = step.Seq
		}
	}
	tries := map[ledger.Ref]int{}
	for _, w := range c.Writes {
		if isRefusal(h, w) {
			tries[w.Object]++
		}
	}
	if len(tries) == 0 {
		return nil
	}
	type part struct {
		object      ledger.Ref
		subresource string
	}
	accepted, acceptedKinds := map[part]bool{}, map[repetition.Kind]bool{}
	for _, w := range slices.Backward(c.Writes) {
		if w.Operator == h.Operator && !w.InFlight() && w.Response.OK() {
			accepted[part{w.Object, w.Subresource}], acceptedKinds[repetition.KindOf(w)] = true, true
		}
		// An operator that makes up a name for each try gets through under another.
		madeUpFor := accepted[part{w.Object, w.Subresource}] || tries[w.Object] == 1 && acceptedKinds[repetition.KindOf(w)]
		if isRefusal(h, w) && !madeUpFor && w.Seq > misledUntil {
			standing = append(standing, w)
		}
	}
	return standing
}

// InvalidChild returns the last write after an entry that the API server found invalid, and that no later one has made up for. It may return nil.
func InvalidChild(h *history.History, c *history.Copy, after int) *history.Write {
	for _, w := range standingRefusals(h, c) {
		if w.Seq > after && w.Part == "" && w.Response.Status == http.StatusUnprocessableEntity {
			return w
		}
	}
	return nil
}

func describeRefusal(h *history.History, w *history.Write) string {
	return fmt.Sprintf("the API server answers its %s with %d: %s", describeTry(h, w), w.Response.Status, w.Response.Message)
}

func describeTry(h *history.History, w *history.Write) string {
	if w.Subresource != "" {
		return fmt.Sprintf("%s of %s/%s", w.Verb, h.Kind(w.Object), w.Subresource)
	}
	return w.Verb + " of " + h.Kind(w.Object)
}

// Refusals words each kind of write that kept being refused for a control which is still there.
func Refusals(h *history.History) (lines []string) {
	var kinds []repetition.Kind
	refused := map[repetition.Kind][]*history.Write{}
	for _, c := range h.Copies {
		if c.Role != ledger.Control || c.Self.Copy != c || !c.Self.Exists() || c.Self.Latest().Deleting {
			continue
		}
		for _, w := range standingRefusals(h, c) {
			if refused[repetition.KindOf(w)] == nil {
				kinds = append(kinds, repetition.KindOf(w))
			}
			refused[repetition.KindOf(w)] = append(refused[repetition.KindOf(w)], w)
		}
	}
	for _, kind := range kinds {
		if writes := refused[kind]; len(writes) > 1 {
			lines = append(lines, fmt.Sprintf("%s's %s was refused %s, with %d: %s (ledger.jsonl:%d)", h.Operator, describeTry(h, writes[0]),
				english.Plural(len(writes), "time", ""), writes[0].Response.Status, writes[0].Response.Message, writes[0].Seq))
		}
	}
	return lines
}
