package upgrade

import (
	"regexp"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// wholeObject stands for the fields of a roll that deletes or evicts its target.
const wholeObject pointer.Pointer = ""

// containerImage is the one field of a running pod whose change restarts a container.
var containerImage = regexp.MustCompile(`^/spec/(containers|initContainers)/\d+/image$`)

// rolledBy lists the fields by which a write has pods replaced or restarted.
func rolledBy(h *history.History, w *history.Write) (fields []pointer.Pointer) {
	if !w.Response.OK() || w.Target.Name == "" {
		return nil
	}
	known := evidence.IsWorkload(h, w.Target)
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
		case known && change.Path.Within(ledger.PodTemplate):
			fields = append(fields, change.Path)
		case w.Part == "" && change.Path.Within(ledger.PodTemplate+"/spec/containers"):
			// A child of a kind that is not listed shows by this that it runs pods.
			fields = append(fields, change.Path)
		}
	}
	return fields
}

func hasEnded(pod *history.Version) bool {
	return pod != nil && slices.Contains([]string{"Succeeded", "Failed"}, pod.Fields["status.phase"])
}
