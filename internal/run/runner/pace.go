package runner

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The waits on the operator that the profile does not set.
const (
	// minCalm is the least time without a write that counts as calm, and calmFactor
	// how many typical reactions it lasts for a slower operator.
	minCalm    = 100 * time.Millisecond
	calmFactor = 3
	// pauseFactor is how many times longer than in the rehearsal the operator may take over a stage of its work.
	pauseFactor = 2
	// maxLookout bounds the part of limits.window that is spent looking out for a later stage. A longer window is there for a resync.
	maxLookout = 10 * time.Second
	// editGap follows a reaction that looks complete, before the next edit of a series.
	editGap = 10 * time.Millisecond
	// firstNudge is how long a new control may go unanswered before it is edited. Each further wait is twice as long.
	firstNudge = 200 * time.Millisecond
	// patientNudge replaces it for an operator that is known to need no edit, for which one is only more work.
	patientNudge = 2 * time.Second
	// briefWait replaces limits.timeout for the checks once that has run out: the run cannot pass, but findings may still come.
	briefWait = 500 * time.Millisecond
	// The user is told what a longWait is for, after seeing nothing for the length of silence.
	longWait = 3 * time.Second
	silence  = 10 * time.Second
	// stopGrace is how long an operator has to end on SIGTERM before the restart.
	stopGrace = 5 * time.Second
	// maxBackOff is client-go's longest pause before a new list. The pause doubles with each expired watch.
	maxBackOff = time.Minute
	// reviewInterval is the least time between two searches for loops while a wait lasts.
	reviewInterval = 250 * time.Millisecond
	// forever is for a wait whose condition has a deadline of its own.
	forever = 24 * time.Hour
	// maxBacklogTimeouts bounds how far a slow operator's backlog extends limits.timeout.
	maxBacklogTimeouts = 4
)

// pace learns how slow the operator is.
type pace struct {
	mu sync.Mutex
	// reactions is sorted.
	reactions []time.Duration
	// latest holds the last few, oldest first.
	latest []time.Duration
	// rehearsed is the slowest reaction in a rehearsal, when nothing else went on.
	rehearsed time.Duration
	// warm is set once the operator has started. Before that, a reaction's time says little.
	warm atomic.Bool
}

// latestReactions is how many quick ones in a row show that a queue has drained.
const latestReactions = 3

func (p *pace) observe(reaction time.Duration) {
	p.observeLatest(reaction)
	p.mu.Lock()
	defer p.mu.Unlock()
	at, _ := slices.BinarySearch(p.reactions, reaction)
	p.reactions = slices.Insert(p.reactions, at, reaction)
}

// observeLatest is for an input that may draw less work than an edit.
func (p *pace) observeLatest(reaction time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = append(p.latest[max(0, len(p.latest)+1-latestReactions):], reaction)
}

func (p *pace) observeAlone(reaction time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rehearsed = max(p.rehearsed, reaction)
}

// alone is how long the operator takes over an object at its best, with no time in a queue.
func (p *pace) alone() time.Duration {
	quick := p.quantile(0.1)
	p.mu.Lock()
	defer p.mu.Unlock()
	return min(quick, cmp.Or(p.rehearsed, quick))
}

// quantile returns the reaction that this share of all were faster than.
func (p *pace) quantile(share float64) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.reactions) == 0 {
		return 0
	}
	return p.reactions[int(share*float64(len(p.reactions)-1))]
}

// calm goes by the quicker reactions, as the slower ones are mostly time spent behind other checks' objects.
// Where all of them were, it comes back to the rehearsal's once the queue has drained.
func (p *pace) calm(window time.Duration) time.Duration {
	typical := p.quantile(0.25)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rehearsed > 0 && len(p.latest) == latestReactions {
		typical = min(typical, max(p.rehearsed, slices.Max(p.latest)))
	}
	return max(minCalm, min(calmFactor*typical, window))
}
