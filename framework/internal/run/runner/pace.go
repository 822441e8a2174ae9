package runner

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// The waits on the operator that the profile does not set.
const (
	// minCalm is the least time without a write that counts as calm, and calmFactor
	// how many typical reactions it lasts for a slower operator.
	minCalm    = 100 * time.Millisecond
	calmFactor = 3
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

	// gaveUp holds the watches on which a wait has timed out, and gaveUpOnRun says that it was outside any check.
	gaveUp      sync.Map
	gaveUpOnRun atomic.Bool
	// restless says that a wait for the operator to come to rest has timed out.
	restless atomic.Bool
	// failed says that a check has a finding, by the latest judgement.
	failed atomic.Bool
	// heldUntil is when the last reply that the recorder holds back arrives, on the ledger's clock.
	heldUntil atomic.Int64

	// unrest is the result of the latest search for loops, and reviewing is set while one runs in the background.
	unrest    atomic.Pointer[judge.Unrest]
	reviewing atomic.Bool
}

func (p *pace) loops() judge.Unrest { return *cmp.Or(p.unrest.Load(), &judge.Unrest{}) }

// review looks for loops in the whole ledger, so a condition must call reviewSoon instead.
func (p *pace) review(journal *history.Journal) {
	// The result is stored within the review, so that an older one never replaces it.
	history.Review(journal, func(h *history.History) *judge.Unrest { return p.unrest.Swap(new(judge.UnrestOf(h))) })
}

func (p *pace) reviewSoon(journal *history.Journal) {
	if p.reviewing.CompareAndSwap(false, true) {
		go func() {
			p.review(journal)
			time.Sleep(reviewInterval)
			p.reviewing.Store(false)
		}()
	}
}

func (p *pace) observe(reaction time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at, _ := slices.BinarySearch(p.reactions, reaction)
	p.reactions = slices.Insert(p.reactions, at, reaction)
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
func (p *pace) calm(window time.Duration) time.Duration {
	return max(minCalm, min(calmFactor*p.quantile(0.25), window))
}

// backlog is how long the running process would need for all that it was sent, one object at a
// time and at its best. A reaction to a later object does not show that it is through with earlier ones.
func (p *pace) backlog(h *history.History) time.Duration {
	// Once the run has failed, more time would only add findings.
	if p.failed.Load() {
		return 0
	}
	return p.quantile(0.1) * time.Duration(h.Process(h.Operator).Received())
}
