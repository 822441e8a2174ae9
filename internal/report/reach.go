package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/base/timestamps"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
)

// Line is one fact for the top of a report.
type Line struct{ Label, Text string }

// ReachLines says what the run reached, and so what its verdict covers. Each kind of report starts with it.
func (r Report) ReachLines() (lines []Line) {
	for _, reached := range r.Reached {
		lines = append(lines, Line{"reached", describeReached(reached)})
	}
	if r.LongestWatchedSeconds >= 1 {
		lines = append(lines, Line{"watched", r.describeWatched()})
	}
	for _, refused := range r.Refused {
		lines = append(lines, Line{"refused", refused})
	}
	return lines
}

func (r Report) describeWatched() string {
	clock := "the real clock"
	if r.Clock.Moved {
		clock = "a moved clock"
	}
	watched := timestamps.Roughly(time.Duration(r.LongestWatchedSeconds * float64(time.Second)))
	text := fmt.Sprintf("one process for at most %s on %s; a timer with a longer period did not fire", watched, clock)
	if r.Clock.Obstacle != "" {
		text += " (" + r.Clock.Obstacle + ")"
	}
	return text
}

var workingStates = map[evidence.WorkingState]string{
	evidence.WasReached:  "its working state",
	evidence.NotReached:  "no working state",
	evidence.NoStatus:    "accepted writes, with no status that shows a working state",
	evidence.NotAsked:    "accepted writes, with no wait for a working state",
	evidence.Unreachable: "only the work short of its working state",
	evidence.Passive:     "only its watch, as it is passive",
}

func describeReached(reached evidence.Extent) string {
	text := reached.Kind + ": " + workingStates[reached.WorkingState]
	if reached.Why != "" {
		why, _, _ := strings.Cut(reached.Why, "\n")
		text += " (" + why + ")"
	}
	if reached.Edited != "" {
		text += "; edits of " + rule.FieldName(pointer.Pointer(reached.Edited))
	}
	if reached.EditIgnored {
		text += ", which drew no write"
	}
	if len(reached.Children) == 0 {
		return text + "; no children"
	}
	return text + "; children: " + strings.Join(reached.Children, ", ")
}
