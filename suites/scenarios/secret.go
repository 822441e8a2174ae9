package scenarios

import (
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var secret = []rounds.Scenario{
	{ID: "secret/writes", Says: "a Secret's data is in no other kind's write, and in no Secret's metadata", Run: markedSecret},
	{ID: "secret/logs", Says: "a Secret's data is not in the operator's log", Run: markedSecret},
}

// The rules look for the marker in every write and in the whole log, and likewise for credentials that the operator generates.
func markedSecret(s *rounds.Stage) {
	if s.Watch.HasSecrets() {
		control := workingControl(s, fixture.Order{Marked: true})
		s.Edit(control)
		s.Settle()
		s.Delete(control)
	} else if s.Watch.Spec.Passive {
		s.Skip("the sample is no Secret, and has none of its own as a companion")
	}
	watchTheRun(s)
}
