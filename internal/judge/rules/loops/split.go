package loops

import (
	"cmp"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge/rules/rbac"
	"github.com/handsoff-e2e/handsoff/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// split divides the writes at each of the harness's inputs, and at what other writers do of their own accord.
func (a *Analysis) split() []*Sequence {
	d := splitter{
		Analysis: a, states: map[subject]*subjectState{}, lastWrite: map[*history.Object]*history.Write{},
		progressed: map[*history.Copy]time.Duration{}, takenUp: map[*history.Copy]history.Moment{},
	}
	for _, w := range scope.Sort(a.run).Allowed {
		of := subject{copy: w.SoleCopy(), target: w.Target}
		switch {
		case w.Response.Injected, electsLeader(w), a.FollowsFromRefusal(w):
		case w.Response.Ungranted && rbac.Reports(a.run, w):
		case w.Object.IsEvent() && of.copy == nil:
			d.add(subject{collection: "Events in " + w.Object.Namespace}, w)
		case w.Object.IsEvent():
			d.add(subject{copy: of.copy, collection: "Events"}, w)
		case mayRenewLock(w, d.lastWrite[w.Target]) && !a.run.IsHeartbeat(w, nil):
			a.renewals = append(a.renewals, w)
		default:
			d.addToObject(of, w)
		}
		d.lastWrite[w.Target] = w
	}
	d.sequences = slices.DeleteFunc(d.sequences, func(s *Sequence) bool { return len(s.writes) == 0 })
	for _, s := range d.sequences {
		if s.orders {
			s.expectedPasses, s.queued = 0, 0
		} else {
			s.expectedPasses += d.activity(s.subject).changes.countBetween(s.start.Seq, s.last().Seq)
		}
	}
	return d.sequences
}

type splitter struct {
	*Analysis
	sequences  []*Sequence
	states     map[subject]*subjectState
	lastWrite  map[*history.Object]*history.Write
	progressed map[*history.Copy]time.Duration
	// takenUp is the last change to an unrelated object that a real change for the copy has followed.
	takenUp map[*history.Copy]history.Moment
}

// addToObject also adds the write to the sequences that follow a kind of child, and those that order work.
func (d *splitter) addToObject(of subject, w *history.Write) {
	if w.Created() || w.Deletes() || slices.ContainsFunc(w.Changes(), ledger.Change.Substantial) {
		d.takenUp[of.copy] = d.around.unrelated.lastBefore(w.Seq)
	}
	d.add(of, w)
	children := subject{copy: of.copy, collection: w.Object.GroupResource().String()}
	if w.Created() {
		d.add(children, w)
	}
	of.orders, children.orders = true, true
	switch {
	case !d.ordersWork(w):
	case !w.Created() && !w.Deletes():
		d.add(of, w)
	case w.Created() || isMadeSince(w.Target, d.run.IntervalOf(w.Seq).Seq):
		// To delete what was there before is to tidy up.
		d.add(children, w)
	}
}

func isMadeSince(object *history.Object, seq int) bool {
	return slices.ContainsFunc(object.Versions, func(version *history.Version) bool { return version.Previous == nil && version.Seq > seq })
}

// othersLastInput is the last thing that other writers did before a write, and that it may rightly answer.
func (d *splitter) othersLastInput(of subject, w *history.Write) history.Moment {
	activity, around, namespace := d.activity(of), d.around, w.Object.Namespace
	if of.copy != nil {
		namespace = cmp.Or(of.copy.Object.Namespace, namespace)
	}
	switch {
	case of.orders:
		return latest(activity.unprompted.lastBefore(w.Seq), around.podsInNamespace[namespace].lastBefore(w.Seq))
	case of.copy == nil:
		return latest(activity.inputs.lastBefore(w.Seq),
			around.unrelated.lastBefore(w.Seq), around.ofCopies.lastBefore(w.Seq), around.delivered.lastBefore(w.Seq))
	}
	return latest(activity.inputs.lastBefore(w.Seq), around.inNamespace[namespace].lastBefore(w.Seq), d.takenUp[of.copy])
}

func (d *splitter) add(of subject, w *history.Write) {
	if d.states[of] == nil {
		d.states[of] = &subjectState{}
	}
	t, activity := d.states[of], d.activity(of)
	previous, next := t.last, timedWrite{Write: w, at: w.RaisedAt()}
	interval, others := d.run.IntervalOf(w.Seq), d.othersLastInput(of, w)
	if previous.Write != nil && previous.Process == w.Process {
		next.follow(previous, d.run.Policy.Pace(watchOf(of.copy)).Window)
		hadInput := others.Seq >= previous.Seq || of.copy != nil && of.copy.LastInputBefore(w.Seq).At > previous.at
		next.repeats, next.answers = next.pause > 0 && !hadInput, activity.othersChanged(previous.Seq, w.Seq, of.target)
	} else {
		t.allowance = heartbeatBurst
	}
	t.last = next
	start := latest(interval.Moment, others)
	if w.Queued > 0 && next.at < start.At {
		// It is from before, and was held up by the operator's own rate limit.
		return
	}
	if t.open == nil || start.Seq > t.open.start.Seq {
		t.open, t.seen = &Sequence{subject: of, start: start}, map[uint64]bool{}
		d.sequences = append(d.sequences, t.open)
		if of.copy == nil {
			t.open.expectedPasses = interval.Backlog + d.around.delivered.countBetween(interval.Seq, start.Seq+1)
		}
		t.open.inputs = inputsBetween(of.copy, previous, next)
		t.open.queued = max(0, activity.changes.countBefore(start.Seq)-t.passes)
		t.open.expectedPasses += min(maxQueued, max(0, activity.versionsBefore(start.Seq)-t.passes))
	}
	switch {
	case w.Object.IsEvent():
		next.outcome = posting
	case w.Response.OK() && d.run.IsHeartbeat(w, of.copy):
		next.outcome = tooOften
		if t.spend(d.run.Heartbeats(of.copy), next.pause) {
			return
		}
		if w.Stored() == nil {
			next.outcome = nothing
		}
	default:
		next.outcome = t.outcomeOf(w)
		if next.outcome == inTurn {
			// The activity counts the version that it made.
			t.open.expectedPasses--
		}
	}
	if next.outcome.futile() {
		t.passes++
	}
	if next.outcome == progress && of.copy != nil {
		d.progressed[of.copy] = next.at
	}
	next.progressed = d.progressed[of.copy]
	if fightsWith := activity.undone[w.Stored()]; fightsWith != "" {
		t.open.fightsWith = fightsWith
	}
	t.open.writes = append(t.open.writes, next)
}

func inputsBetween(c *history.Copy, previous, next timedWrite) (inputs int) {
	if c == nil {
		return 0
	}
	for _, step := range c.Steps {
		if began := step.Entry.Began; step.Entry.Action.Sends() && began < next.Seq && (previous.Write == nil || began >= previous.Seq) {
			inputs++
		}
	}
	return inputs
}
