package size

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Peaks are the operator's largest sizes in a run.
type Peaks struct {
	Writes          int `json:"writes"`
	PatchBytes      int `json:"patchBytes"`
	UpdateBytes     int `json:"updateBytes"`
	AnnotationBytes int `json:"annotationBytes"`
	// LargeInputBytes is the largest body that carried the large input. Those count as neither a patch nor an update.
	LargeInputBytes int `json:"largeInputBytes,omitempty"`
}

// PeaksOf measures a run.
func PeaksOf(h *history.History) Peaks {
	var peaks Peaks
	tally := annotationTally{}
	for _, w := range h.OwnWrites(h.Writes) {
		peaks.Writes++
		peaks.AnnotationBytes = max(peaks.AnnotationBytes, tally.after(w))
		switch {
		case carriesLargeInput(w):
			peaks.LargeInputBytes = max(peaks.LargeInputBytes, w.Bytes)
		case w.Verb == "patch":
			peaks.PatchBytes = max(peaks.PatchBytes, w.Bytes)
		default:
			peaks.UpdateBytes = max(peaks.UpdateBytes, w.Bytes)
		}
	}
	return peaks
}

var peaksOf = rule.Once(func(run *rule.Run) Peaks { return PeaksOf(run.History) })

func (p Peaks) describeRequests() string {
	text := fmt.Sprintf("%s; largest patch %s, largest create or update %s",
		english.Plural(p.Writes, "write", ""), policy.Bytes(p.PatchBytes), policy.Bytes(p.UpdateBytes))
	if p.LargeInputBytes > 0 {
		text += fmt.Sprintf(", and %s where it carried the large input", policy.Bytes(p.LargeInputBytes))
	}
	return text
}

func (p Peaks) describeAnnotations() string {
	if p.AnnotationBytes == 0 {
		return "it wrote no annotation"
	}
	return fmt.Sprintf("at most %s of its annotations on one object", policy.Bytes(p.AnnotationBytes))
}
