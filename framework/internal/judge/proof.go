package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// describeEvidence words what a check's pass rests on, and reports whether there is anything.
func describeEvidence(h *history.History, check string) (string, bool) {
	var sum ledger.Evidence
	var last *history.Stamped[ledger.Evidence]
	for i, held := range h.Evidence {
		if held.Entry.Check == check {
			sum.Delivered, sum.Filtered = sum.Delivered+held.Entry.Delivered, sum.Filtered+held.Entry.Filtered
			last = &h.Evidence[i]
		}
	}
	if last == nil {
		return "", false
	}

	reaction := "control handled after "
	if h.Policy.Watches[last.Entry.Watch].Passive {
		reaction = "watch resumed after "
	}
	reaction += last.Entry.Reaction.Round(time.Millisecond).String()
	if conduct := describeConduct(h, check); conduct != "" {
		return conduct + "; " + reaction, true
	}
	if strings.HasPrefix(check, "size/") {
		return describeSizes(h, check) + "; " + reaction, true
	}
	return describeReach(check, sum, h.Last.At-last.At) + "; " + reaction, true
}

// unexercised lists what a check set up in vain. It goes by the whole ledger, so that a slow writer draws no warning.
func unexercised(h *history.History, check string) []string {
	var warnings []string
	for _, c := range h.Copies {
		if c.Check == check && c.Role == ledger.LargeControl && !evidence.WroteTo(c, h.Operator) {
			warnings = append(warnings, "not exercised: "+h.Operator+" wrote nothing for the large input; name another field with `largeInput`")
		}
	}
	if planted, writes := plantedBy(h, check); planted > 0 && writes == 0 && check == checkPreserveMetadata {
		warnings = append(warnings, "not exercised: "+h.Operator+" wrote to nothing that had the other writer's marks; name a field that it acts on with `change`")
	}
	if ledger.FamilyOf(check) == "deep" && faultsOf(h, check) == 0 {
		warnings = append(warnings, "not exercised: "+h.Operator+" made no write that could meet the fault")
	}
	for watch := range h.Policy.Watches {
		if creation, edit := rehearsed(h, watch); check == checkCatchUp && edit != nil && len(creation)+len(edit) == 0 {
			warnings = append(warnings, "not exercised: "+h.Operator+" changed nothing for a new control or for edits while it ran")
		}
	}
	for _, neighbour := range h.Neighbours {
		met := func(c *history.Copy) bool { return c.Role == ledger.Control && evidence.WroteTo(c, neighbour) }
		if check == checkNeighbours && !slices.ContainsFunc(h.Copies, met) {
			warnings = append(warnings, "not exercised: "+neighbour+" wrote to no control")
		}
	}
	return warnings
}

func describeReach(check string, sum ledger.Evidence, watched time.Duration) string {
	noun := "decoy"
	if check == CheckBystanders {
		noun = "bystander"
	}
	var reach string
	switch {
	case sum.Filtered == 0 && sum.Delivered == 0:
		return fmt.Sprintf("no %s written in %.1f s", noun, watched.Seconds())
	case sum.Filtered == 0:
		reach = english.Plural(sum.Delivered, noun, "") + " delivered"
	case sum.Delivered == 0:
		reach = english.Plural(sum.Filtered, noun, "") + " outside its selectors"
	default:
		reach = fmt.Sprintf("%s delivered and %d outside its selectors", english.Plural(sum.Delivered, noun, ""), sum.Filtered)
	}
	return fmt.Sprintf("%s, none written in %.1f s", reach, watched.Seconds())
}

func describeSizes(h *history.History, check string) string {
	var parts []string
	for _, c := range h.Copies {
		if measured, ok := c.Step(ledger.Measure); ok && c.Check == check {
			if growth := Measure(h, c, measured.Seq); len(growth.Request.Sizes) > 0 {
				parts = append(parts, fmt.Sprintf("level over %d edits, at %s stored and %s a request",
					growth.Edits, lastOf(growth.Stored), lastOf(growth.Request)))
			}
		}
		if c.Role == ledger.LargeControl && c.Check == check && c.Self.Latest() != nil {
			parts = append(parts, fmt.Sprintf("an input of %s drew no refusal and no large annotation", policy.Bytes(c.Self.Latest().Bytes)))
		}
	}
	if len(parts) > 0 {
		return strings.Join(parts, "; ")
	}

	peaks := PeaksOf(h)
	switch check {
	case checkAnnotations:
		if peaks.AnnotationBytes == 0 {
			return "it wrote no annotation"
		}
		return fmt.Sprintf("at most %s of its annotations on one object", policy.Bytes(peaks.AnnotationBytes))
	case checkNeighbours:
		return "its writes came to rest beside " + english.WordSeries(h.Neighbours, "and")
	}
	return peaks.describeRequests()
}

func lastOf(series Series) policy.Bytes { return policy.Bytes(series.Sizes[len(series.Sizes)-1]) }
