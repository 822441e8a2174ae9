package loops

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/rbac"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rules/scope"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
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

// subjectState is what is remembered of a subject from one write to the next.
type subjectState struct {
	open *Sequence
	last timedWrite
	// passes counts the writes that got nowhere. An operator that makes one for each event has then handled so many.
	passes int
	// seen holds a hash of the effect of each of the open sequence's writes.
	seen map[uint64]bool
	// allowance is how many heartbeats may come now.
	allowance float64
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
	t, activity, next := d.states[of], d.activity(of), timedWrite{Write: w, at: w.At - w.Queued}
	previous, interval, others := t.last, d.run.IntervalOf(w.Seq), d.othersLastInput(of, w)
	if previous.Write != nil && previous.Process == w.Process {
		next.pause = next.at - previous.at
		next.resumed = previous.resumed
		if next.pause > horizon(d.run.Policy.Pace(watchOf(of.copy)).Window) {
			next.resumed = next.at
		}
		next.backsOff = next.pause > previous.pause*3/2 && next.pause < previous.pause*5/2
		next.repeats = next.pause > 0 && previous.Seq > others.Seq && (of.copy == nil || previous.at >= of.copy.LastInputBefore(w.Seq).At)
		next.answers = activity.othersChanged(previous.Seq, w.Seq, of.target)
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
		t.open.queued = max(0, activity.versionsBefore(start.Seq)-t.passes)
		t.open.expectedPasses += min(maxQueued, t.open.queued)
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

func (t *subjectState) spend(declared []policy.Heartbeat, pause time.Duration) bool {
	for _, heartbeat := range declared {
		t.allowance = min(heartbeatBurst, t.allowance+heartbeatSlack*pause.Seconds()/time.Duration(heartbeat.Every).Seconds())
	}
	if t.allowance < 1 {
		return false
	}
	t.allowance--
	return true
}

var effectSeed = maphash.MakeSeed()

func effectOf(w *history.Write) uint64 {
	var hash maphash.Hash
	hash.SetSeed(effectSeed)
	maphash.WriteComparable(&hash, w.Target.Ref)
	maphash.WriteComparable(&hash, w.Deletes())
	for _, change := range w.Changes() {
		if change.Substantial() {
			maphash.WriteComparable(&hash, change)
		}
	}
	return hash.Sum64()
}

func (t *subjectState) outcomeOf(w *history.Write) outcome {
	changes := w.Changes()
	switch {
	case !w.Response.OK():
		return refusal
	case w.Created(), w.Deletes() && w.Target.Name != "":
	case w.Verb == "create" || len(w.Target.Versions) == 0 && w.Target.Name != "":
		// What an eviction or an exec does cannot be seen.
		return progress
	case len(changes) == 0:
		return nothing
	case !slices.ContainsFunc(changes, func(change ledger.Change) bool { return change.Nature != ledger.Time }):
		return timeOnly
	case !slices.ContainsFunc(changes, ledger.Change.Substantial):
		return orderOnly
	}
	effect := effectOf(w)
	if t.seen[effect] {
		return inTurn
	}
	t.seen[effect] = true
	return progress
}
