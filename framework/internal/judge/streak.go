package judge

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// streak is the operator's writes to one subject while nothing gave it a new reason.
type streak struct {
	subject
	start history.Moment
	// echoes is how many passes real changes may have caused.
	echoes int
	// changes counts the harness's inputs for the copy that it answers, which are several if the operator was behind.
	changes int
	beats   []beat
	rival   string
}

// subject is an object, the Events about a copy, or the creation of one kind of child.
type subject struct {
	copy   *history.Copy
	target *history.Object
	// flock is set where there is no single target.
	flock string
}

// beat is a write in a streak.
type beat struct {
	*history.Write
	// at is when the operator decided on it, and pause how long that was after its last write to the subject.
	at, pause time.Duration
	// progressed is when it had last got anywhere with the copy.
	progressed time.Duration
	gets       outcome
}

// outcome says where a write got the operator.
type outcome uint8

const (
	progress outcome = iota
	refusal
	nothing
	timeOnly
	orderOnly
	inTurn
	tooOften
	posting
)

// String is worded to follow "in a loop".
func (o outcome) String() string {
	return [...]string{
		progress: "that keeps changing it", refusal: "of refused writes", nothing: "that changes nothing",
		timeOnly: "that changes only timestamps", orderOnly: "that changes only an order", inTurn: "that sets two values in turn",
		tooOften: "that is faster than its declared heartbeat", posting: "of Events",
	}[o]
}

func (o outcome) futile() bool { return o != progress && o != refusal }

// streaks divides the writes at each of the harness's inputs, and at what other writers do of their own accord.
func (c conduct) streaks() []*streak {
	d := divider{conduct: c, trails: map[subject]*trail{}, progressed: map[*history.Copy]time.Duration{}}
	stuck := c.stuckObjects()
	for _, w := range c.writes {
		of := subject{copy: soleCopy(w), target: w.Target}
		switch {
		case w.Response.Injected, electsLeader(w), stuck.explains(w):
		case w.Response.Ungranted && c.reportsRefusal(w):
		case w.Object.IsEvent() && of.copy == nil:
			d.add(subject{flock: "Events in " + w.Object.Namespace}, w)
		case w.Object.IsEvent():
			d.add(subject{copy: of.copy, flock: "Events"}, w)
		default:
			if d.add(of, w); w.Created() {
				d.add(subject{copy: of.copy, flock: w.Object.GroupResource().String()}, w)
			}
		}
	}
	d.streaks = slices.DeleteFunc(d.streaks, func(s *streak) bool { return len(s.beats) == 0 })
	for _, s := range d.streaks {
		s.echoes += d.scene(s.subject).echoesBetween(s.start.Seq, s.beats[len(s.beats)-1].Seq)
	}
	return d.streaks
}

type divider struct {
	conduct
	streaks    []*streak
	trails     map[subject]*trail
	progressed map[*history.Copy]time.Duration
}

// maxQueued bounds how many earlier events are taken to be still in the operator's queue, as it may have merged them.
const maxQueued = 4

// trail is what is remembered of a subject from one write to the next.
type trail struct {
	open *streak
	last beat
	// passes counts the writes that got nowhere. An operator that makes one for each event has then handled so many.
	passes int
	// seen holds a hash of the effect of each of the open streak's writes.
	seen map[uint64]bool
	// allowance is how many heartbeats may come now.
	allowance float64
}

func (d *divider) add(of subject, w *history.Write) {
	if d.trails[of] == nil {
		d.trails[of] = &trail{}
	}
	t, scene, next := d.trails[of], d.scene(of), beat{Write: w, at: w.At - w.Queued}
	if t.last.Write != nil && t.last.Process == w.Process {
		next.pause = next.at - t.last.at
	} else {
		t.allowance = heartbeatBurst
	}
	previous := t.last
	t.last = next
	interval := d.IntervalOf(w.Seq)
	start := scene.latestInput(w.Seq, interval.Moment)
	if w.Queued > 0 && next.at < start.At {
		// It is from before, and was held up by the operator's own rate limit.
		return
	}
	if t.open == nil || t.open.start != start {
		t.open, t.seen = &streak{subject: of, start: start}, map[uint64]bool{}
		if d.streaks = append(d.streaks, t.open); of.copy == nil {
			t.open.echoes = interval.Backlog + d.foreignChangesBetween(interval.Seq, start.Seq+1)
		}
		t.open.changes = inputsBetween(of.copy, previous, next)
		t.open.echoes += min(maxQueued, max(0, scene.versionsBefore(start.Seq)-t.passes))
	}
	switch {
	case w.Object.IsEvent():
		next.gets = posting
	case w.Response.OK() && d.IsHeartbeat(w, of.copy):
		if next.gets = tooOften; t.spend(d.Heartbeats(of.copy), next.pause) {
			return
		}
		if w.Stored() == nil {
			next.gets = nothing
		}
	default:
		if next.gets = t.outcomeOf(w); next.gets == inTurn {
			// The scene counts the version that it made.
			t.open.echoes--
		}
	}
	if next.gets.futile() {
		t.passes++
	}
	if next.gets == progress && of.copy != nil {
		d.progressed[of.copy] = next.at
	}
	next.progressed = d.progressed[of.copy]
	if rival := scene.undone[w.Stored()]; rival != "" {
		t.open.rival = rival
	}
	t.open.beats = append(t.open.beats, next)
}

func inputsBetween(c *history.Copy, previous, next beat) (inputs int) {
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

// A heartbeat may come twice as often as declared, since its own event may draw a second write, and a few at once.
const (
	heartbeatSlack = 2
	heartbeatBurst = 3
)

func (t *trail) spend(declared []policy.Heartbeat, pause time.Duration) bool {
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
		if substantial(change) {
			maphash.WriteComparable(&hash, change)
		}
	}
	return hash.Sum64()
}

func (t *trail) outcomeOf(w *history.Write) outcome {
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
	case !slices.ContainsFunc(changes, substantial):
		return orderOnly
	}
	effect := effectOf(w)
	if t.seen[effect] {
		return inTurn
	}
	t.seen[effect] = true
	return progress
}
