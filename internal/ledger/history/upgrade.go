package history

import "github.com/handsoff-e2e/handsoff/internal/ledger"

// IsAnyRelease reports whether a writer is the operator under test, or its earlier release.
func (h *History) IsAnyRelease(writer string) bool {
	return writer == h.Operator || writer != "" && writer == h.EarlierRelease
}

// OfEarlierRelease returns a view in which the earlier release stands in for the operator. It is only to be read.
func (h *History) OfEarlierRelease() *History {
	view := *h
	view.Operator, view.Processes = h.EarlierRelease, h.earlierProcesses
	return &view
}

// BeforeUpgrade reports whether the run is in the phase of the earlier release.
func (h *History) BeforeUpgrade() bool {
	return len(h.Phases) > 0 && h.Phases[len(h.Phases)-1].Entry.Name == ledger.PhaseEarlier
}

func (h *History) addEarlierProcess(entry ledger.Process) {
	h.EarlierRelease = entry.Operator
	h.earlierProcesses = append(h.earlierProcesses, Stamped[ledger.Process]{h.Last, entry})
	if entry.Event == ledger.Started {
		h.ensureProcess(entry.Operator).Started = h.Last
	}
}

// handOver makes what the earlier release created the operator's own, as the first process after it starts.
func (h *History) handOver() {
	if h.EarlierRelease == "" || len(h.Processes) > 0 {
		return
	}
	for _, object := range h.objects {
		if object.Creator == h.EarlierRelease {
			object.Creator = h.Operator
		}
		for i, made := range object.creations {
			if made.by == h.EarlierRelease {
				object.creations[i].by = h.Operator
			}
		}
	}
}
