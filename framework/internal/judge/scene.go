package judge

import (
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// replyTime is how soon after one of the operator's changes another writer's is taken to be a reply, and not a new input.
const replyTime = 500 * time.Millisecond

// scene is what happened to a copy's objects, sorted by what it means for the operator.
type scene struct {
	// inputs are what other writers did of their own accord.
	inputs []history.Moment
	// echoes holds the Seq of each real change, whose event may cause one more pass.
	echoes   []int
	versions []*history.Version
	// undone names who overwrote the fields that a version of the operator's had changed.
	undone map[*history.Version]string
}

func (c conduct) scene(of subject) *scene {
	if of.copy != nil {
		of = subject{copy: of.copy}
	}
	if c.scenes[of] == nil {
		s := sceneOf(c.History, of)
		if of.copy == nil && len(c.foreignChanges) > 0 {
			s.inputs = slices.Concat(s.inputs, c.foreignChanges)
			slices.SortFunc(s.inputs, func(a, b history.Moment) int { return a.Seq - b.Seq })
		}
		c.scenes[of] = s
	}
	return c.scenes[of]
}

func sceneOf(h *history.History, of subject) *scene {
	var versions []*history.Version
	if of.copy != nil {
		for _, member := range of.copy.Members {
			versions = append(versions, member.Versions...)
		}
	} else if of.target != nil {
		versions = slices.Clone(of.target.Versions)
	}
	slices.SortFunc(versions, func(a, b *history.Version) int { return a.Seq - b.Seq })

	s, lastOwn := &scene{versions: versions, undone: map[*history.Version]string{}}, -replyTime
	own := map[*history.Object]*history.Version{}
	for _, version := range versions {
		object := h.Object(version.Object)
		author := object.Author(version)
		beats := len(version.Changes) > 0 && !slices.ContainsFunc(version.Changes, func(change ledger.Change) bool {
			return !policy.Beats(h.Heartbeats(of.copy), change.Path)
		})
		switch {
		case author != nil && author.Operator == h.Operator:
			if own[object], lastOwn = version, version.At; beats {
				continue
			}
		case version.Deleted, object.ByHarness(version):
		case version.Previous != nil && own[object] == version.Previous && overlap(version.Changes, version.Previous.Changes):
			s.undone[version.Previous] = writerOf(author, version)
			continue
		case beats, version.At-lastOwn >= replyTime:
			s.inputs = append(s.inputs, version.Moment)
		}
		if version.Previous == nil || version.Deleted || slices.ContainsFunc(version.Changes, substantial) {
			s.echoes = append(s.echoes, version.Seq)
		}
	}
	return s
}

func overlap(these, those []ledger.Change) bool {
	return slices.ContainsFunc(these, func(this ledger.Change) bool {
		return slices.ContainsFunc(those, func(that ledger.Change) bool { return this.Path.Within(that.Path) || that.Path.Within(this.Path) })
	})
}

// writerOf names who made a version that is neither the operator's nor the harness's.
func writerOf(author *history.Write, version *history.Version) string {
	switch {
	case author != nil:
		return author.Operator
	case len(version.Managers) > 0:
		return strings.Join(version.Managers, " and ")
	}
	return "another writer"
}

// latestInput returns the last input before an entry, if that is later than the harness's.
func (s *scene) latestInput(seq int, harness history.Moment) history.Moment {
	count, _ := slices.BinarySearchFunc(s.inputs, seq, func(input history.Moment, seq int) int { return input.Seq - seq })
	if count > 0 && s.inputs[count-1].Seq > harness.Seq {
		return s.inputs[count-1]
	}
	return harness
}

func (s *scene) versionsBefore(seq int) int {
	count, _ := slices.BinarySearchFunc(s.versions, seq, func(version *history.Version, seq int) int { return version.Seq - seq })
	return count
}

func (s *scene) echoesBetween(from, to int) int {
	first, _ := slices.BinarySearch(s.echoes, from)
	end, _ := slices.BinarySearch(s.echoes, to)
	return end - first
}
