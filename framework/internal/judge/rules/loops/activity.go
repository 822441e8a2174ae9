package loops

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// activity is what happened to a copy's objects, sorted by what it means for the operator.
type activity struct {
	// inputs are what other writers did of their own accord.
	inputs []history.Moment
	// changes holds the Seq of each real change, whose event may cause one more pass.
	changes  []int
	versions []*history.Version
	// undone names who overwrote the fields that a version of the operator's had changed.
	undone map[*history.Version]string
}

func (a *Analysis) activity(of subject) *activity {
	if of.copy != nil {
		of = subject{copy: of.copy}
	}
	if a.activities[of] == nil {
		s := activityOf(a.run, of)
		if of.copy == nil && len(a.foreignChanges) > 0 {
			s.inputs = slices.Concat(s.inputs, a.foreignChanges)
			slices.SortFunc(s.inputs, func(x, y history.Moment) int { return x.Seq - y.Seq })
		}
		a.activities[of] = s
	}
	return a.activities[of]
}

func activityOf(run *rule.Run, of subject) *activity {
	var versions []*history.Version
	if of.copy != nil {
		for _, member := range of.copy.Members {
			versions = append(versions, member.Versions...)
		}
	} else if of.target != nil {
		versions = slices.Clone(of.target.Versions)
	}
	slices.SortFunc(versions, func(x, y *history.Version) int { return x.Seq - y.Seq })

	s, lastOwn := &activity{versions: versions, undone: map[*history.Version]string{}}, -replyTime
	own := map[*history.Object]*history.Version{}
	for _, version := range versions {
		object := run.Object(version.Object)
		author := object.Author(version)
		isHeartbeat := len(version.Changes) > 0 && !slices.ContainsFunc(version.Changes, func(change ledger.Change) bool {
			return !policy.Beats(run.Heartbeats(of.copy), change.Path)
		})
		switch {
		case author != nil && author.Operator == run.Operator:
			own[object], lastOwn = version, version.At
			if isHeartbeat {
				continue
			}
		case version.Deleted, object.ByHarness(version):
		case version.Previous != nil && own[object] == version.Previous && overlap(version.Changes, version.Previous.Changes):
			s.undone[version.Previous] = rule.WriterOf(author, version)
			continue
		case isHeartbeat, version.At-lastOwn >= replyTime:
			s.inputs = append(s.inputs, version.Moment)
		}
		if version.Previous == nil || version.Deleted || slices.ContainsFunc(version.Changes, ledger.Change.Substantial) {
			s.changes = append(s.changes, version.Seq)
		}
	}
	return s
}

func overlap(these, those []ledger.Change) bool {
	return slices.ContainsFunc(these, func(this ledger.Change) bool {
		return slices.ContainsFunc(those, func(that ledger.Change) bool { return this.Path.Within(that.Path) || that.Path.Within(this.Path) })
	})
}

// latestInput returns the last input before an entry, if that is later than the harness's.
func (s *activity) latestInput(seq int, harness history.Moment) history.Moment {
	count, _ := slices.BinarySearchFunc(s.inputs, seq, func(input history.Moment, seq int) int { return input.Seq - seq })
	if count > 0 && s.inputs[count-1].Seq > harness.Seq {
		return s.inputs[count-1]
	}
	return harness
}

func (s *activity) versionsBefore(seq int) int {
	count, _ := slices.BinarySearchFunc(s.versions, seq, func(version *history.Version, seq int) int { return version.Seq - seq })
	return count
}

func (s *activity) changesBetween(from, to int) int {
	first, _ := slices.BinarySearch(s.changes, from)
	end, _ := slices.BinarySearch(s.changes, to)
	return end - first
}
