package scenarios

import (
	"fmt"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/profile/fields"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/internal/run/rounds"
)

var input = []rounds.Scenario{
	{ID: "input/long-name", Says: "an object with the longest name that is accepted gets its children", Run: longNames},
	{ID: "input/panic", Says: "no object that is accepted makes the operator panic", Run: countFields},
}

// The rule holds in every scenario. Most panics need a field that only --deep sets or removes.
func countFields(s *rounds.Stage) {
	untried := slices.DeleteFunc(s.Watch.Fields(), func(field fields.Field) bool { return field.LeftOut != "" })
	if len(untried) > 0 && s.Faults.Seed == 0 && !s.Watch.Spec.Passive {
		s.Watch.Note("--deep would also try %s", english.Plural(len(untried), "field", ""))
	}
	watchTheRun(s)
}

// commonLength is what Helm and most other tools cut a name to.
const commonLength = validation.DNS1123LabelMaxLength

// An operator may put the name into a label, or add to it for a child's.
func longNames(s *rounds.Stage) {
	needsSeveralControls(s)
	longest, err := s.Watch.LongestName(s.Ctx)
	if s.Must(err); longest == 0 {
		s.Skip("no longer name than the sample's is accepted and passes the filter")
	}
	for _, length := range slices.Compact([]int{min(longest, commonLength), longest}) {
		var failed bool
		surviving(s, func() { failed = tryName(s, length) })
		if failed {
			return
		}
	}
}

func tryName(s *rounds.Stage, length int) (failed bool) {
	control := s.CreateControl(fixture.Order{Role: ledger.VariedControl, NameLength: length})
	if control == nil {
		return false
	}
	s.Settle()
	isAnswered := func(h *history.History) bool {
		c := h.Copy(control.Token)
		return evidence.WroteTo(c, h.Operator) || evidence.Reaction(h, c, c.Seq) != nil
	}
	if s.Watch.AnswersCreations() && !s.Await("a write for an object with a long name", s.Limits().Timeout, isAnswered) {
		s.Remark(ledger.NotExercised, fmt.Sprintf("%s wrote nothing for an object with a name of %d characters", s.Operator(), length))
	}
	differences := lasting(s, "a refused child of an object with a long name", s.Limits().Window, func(h *history.History) []ledger.Difference {
		c := h.Copy(control.Token)
		differences := slices.Concat(refusedChild(h, c, 0), podlessStatefulSets(h, c))
		for i := range differences {
			if length > commonLength && evidence.Declines(h, c, 0) {
				differences[i].Excuse = "it says so, and few names are that long"
			}
		}
		return differences
	})
	if len(differences) > 0 {
		says := fmt.Sprintf("with a name of %d characters", length)
		record(s, ledger.Trial{Says: says, Token: control.Token, Differences: differences})
	}
	s.Delete(control)
	s.Settle()
	return len(differences) > 0
}

func refusedChild(h *history.History, c *history.Copy, after int) []ledger.Difference {
	w := evidence.InvalidChild(h, c, after)
	if w == nil {
		return nil
	}
	return []ledger.Difference{{Object: w.Object.Collection(), Op: ledger.Refused, Cause: w.Response.Message}}
}

// longestStatefulSetName leaves room in a pod's label controller-revision-hash for a dash and nine digits.
const longestStatefulSetName = validation.LabelValueMaxLength - 10

func podlessStatefulSets(h *history.History, c *history.Copy) (differences []ledger.Difference) {
	for _, member := range c.Members {
		if member.Is("statefulsets.apps") && rounds.IsChild(h, member) && len(member.Name) > longestStatefulSetName {
			cause := fmt.Sprintf("its StatefulSet has a name of %d characters, which is too long for the label controller-revision-hash", len(member.Name))
			differences = append(differences, ledger.Difference{Object: ledger.Ref{Resource: "pods"}, Op: ledger.Refused, Cause: cause})
		}
	}
	return differences
}
