package loops

import (
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// activity is what happened to a copy's objects, sorted by what it means for the operator.
type activity struct {
	// inputs are what other writers did that was no prompt reply to the operator.
	inputs moments
	// unprompted are those of the inputs that no controller makes in answer to a spec, however late.
	unprompted moments
	// changes are the real ones, whose event may cause one more pass.
	changes moments
	// byOthers are the real changes of other writers, but for those that undo the operator's.
	byOthers []*history.Version
	versions []*history.Version
	// undone names who overwrote the fields that a version of the operator's had changed.
	undone map[*history.Version]string
}

func (a *Analysis) activity(of subject) *activity {
	key := subject{copy: of.copy}
	if of.copy == nil {
		key.target = of.target
	}
	if a.activities[key] == nil {
		a.activities[key] = a.activityIn(key.versions(), of.copy)
	}
	return a.activities[key]
}

// versions are those of all the copy's objects, or else of the target.
func (of subject) versions() (versions []*history.Version) {
	if of.copy != nil {
		for _, member := range of.copy.Members {
			versions = append(versions, member.Versions...)
		}
	} else if of.target != nil {
		versions = slices.Clone(of.target.Versions)
	}
	slices.SortFunc(versions, func(x, y *history.Version) int { return x.Seq - y.Seq })
	return versions
}

func (a *Analysis) activityIn(versions []*history.Version, c *history.Copy) *activity {
	run, s := a.run, &activity{versions: versions, undone: map[*history.Version]string{}}
	lastOwn, lastOrder := -replyTime, -replyTime
	own, ordered := map[*history.Object]*history.Version{}, map[*history.Object]bool{}
	for _, version := range versions {
		object := run.Object(version.Object)
		author := object.Author(version)
		isHeartbeat := len(version.Changes) > 0 && !slices.ContainsFunc(version.Changes, func(change ledger.Change) bool {
			return !policy.Beats(run.Heartbeats(c), change.Path)
		})
		// A pod does not come or go for a write to some status or annotation.
		prompt := lastOwn
		if object.Is("pods") && own[object] == nil {
			prompt = lastOrder
		}

		switch {
		case author != nil && author.Operator == run.Operator:
			own[object], lastOwn = version, version.At
			if a.ordersWork(author) {
				ordered[object], lastOrder = true, version.At
			}
			if isHeartbeat {
				continue
			}
		case beginsDeletion(version) && askedToDelete(run, object, version):
			lastOwn, lastOrder = version.At, version.At
		case object.ByHarness(version):
		case beginsDeletion(version) && isEviction(run, object, own[object], version):
			s.inputs, s.unprompted = append(s.inputs, version.Moment), append(s.unprompted, version.Moment)
		case version.Deleted:
		case version.Previous != nil && own[object] == version.Previous && overlap(version.Changes, version.Previous.Changes):
			s.undone[version.Previous] = rule.WriterOf(author, version)
			continue
		default:
			if isReal(version) {
				s.byOthers = append(s.byOthers, version)
			}
			if !isHeartbeat && version.At-prompt < replyTime {
				break
			}
			s.inputs = append(s.inputs, version.Moment)
			isGiven := object.Part != "" || object.Creator == run.Operator
			if isGiven && replacesSpec(version) || object.Part != "" && !ordered[object] {
				s.unprompted = append(s.unprompted, version.Moment)
			}
		}
		if isReal(version) {
			s.changes = append(s.changes, version.Moment)
		}
	}
	return s
}

// isReal reports whether a version differs from the last in more than a timestamp or an order.
func isReal(version *history.Version) bool {
	return version.Previous == nil || version.Deleted || slices.ContainsFunc(version.Changes, ledger.Change.Substantial)
}

func overlap(these, those []ledger.Change) bool {
	return slices.ContainsFunc(these, func(this ledger.Change) bool {
		return slices.ContainsFunc(those, func(that ledger.Change) bool { return this.Path.Within(that.Path) || that.Path.Within(this.Path) })
	})
}

func (s *activity) versionsBefore(seq int) int { return countBefore(s.versions, seq) }

// othersChanged reports whether another writer changed an object, other than one to leave out, between two entries.
func (s *activity) othersChanged(from, to int, leftOut *history.Object) bool {
	between := s.byOthers[countBefore(s.byOthers, from):countBefore(s.byOthers, max(from, to))]
	return slices.ContainsFunc(between, func(version *history.Version) bool { return leftOut == nil || version.Object != leftOut.Ref })
}

func countBefore(versions []*history.Version, seq int) int {
	count, _ := slices.BinarySearchFunc(versions, seq, func(version *history.Version, seq int) int { return version.Seq - seq })
	return count
}
