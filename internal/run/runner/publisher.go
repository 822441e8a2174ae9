package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/base/terminal"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report"
	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

// The work in the background pauses for so many times as long as it took, which leaves the CPU and the disk to the cluster.
const (
	publishPause = 50
	remaskPause  = 20
)

// publisher keeps the artifacts up to date and masked, in case this process is killed.
type publisher struct {
	journal   *history.Journal
	secrets   *redact.Secrets
	artifacts *report.Folder
	remasker  *ledger.Remasker
	logs      *logs.Set
	checks    []session.Check
	verbose   bool

	// mu keeps an older report from replacing a newer one.
	mu       sync.Mutex
	outdated chan struct{}
}

// start serves publishSoon, and masks the ledger as secrets are learnt, until ctx ends.
func (p *publisher) start(ctx context.Context, abort context.CancelCauseFunc) {
	do := func(work func() error) (took time.Duration) {
		began := time.Now()
		if err := work(); err != nil {
			abort(err)
		}
		return time.Since(began)
	}
	go func() {
		for awaitEvent(ctx, p.outdated) == nil {
			took := do(p.publish)
			time.Sleep(max(min(publishPause*took, silence), remaskPause*took))
		}
	}()
	go func() {
		for awaitEvent(ctx, p.remasker.Outdated()) == nil {
			took := do(p.remask)
			p.publishSoon()
			time.Sleep(remaskPause * took)
		}
	}()
}

// publishSoon keeps the run from waiting for a report that the next would replace at once.
func (p *publisher) publishSoon() {
	select {
	case p.outdated <- struct{}{}:
	default:
	}
}

func (p *publisher) publish() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	terminal.SetStatus(p.status())
	return p.artifacts.Write(history.Review(p.journal, report.New).Masked(p.secrets))
}

func (p *publisher) publishLogs() error { return p.logs.Publish(p.artifacts.LogDir()) }

// publishAll also serves a CI system that uploads the artifacts as soon as it has sent its signal.
func (p *publisher) publishAll() error { return errors.Join(p.remask(), p.publish(), p.publishLogs()) }

// publishLast closes the artifacts, and returns the report as it stands in them.
func (p *publisher) publishLast() (report.Report, error) {
	// The lock is kept, as the work in the background may still be at it.
	p.mu.Lock()
	err := errors.Join(p.remask(), p.publishLogs())
	result := history.Review(p.journal, report.Last).Masked(p.secrets)
	result.Verbose = p.verbose
	writeLast := func(h *history.History) error { return p.artifacts.WriteLast(result, h) }
	if err = errors.Join(err, history.Review(p.journal, writeLast), p.artifacts.Close()); err != nil {
		return p.artifacts.Retract(result, err)
	}
	return result, nil
}

// remask masks in the ledger what was written before its Secret was known.
func (p *publisher) remask() error {
	// Seq waits for an entry that is being written.
	return p.remasker.Remask(func() { p.journal.Seq() })
}

// status counts the checks that have ended. Their verdicts are not known before the run is over.
func (p *publisher) status() string {
	var selected, ended int
	for _, check := range p.checks {
		if !check.Selected {
			continue
		}
		selected++
		if remarksOn(p.journal, check.ID).Has(ledger.Ended) {
			ended++
		}
	}
	writes := history.Read(p.journal, func(h *history.History) int { return len(h.Writes) })
	return fmt.Sprintf("%d of %s run, %s recorded", ended, english.Plural(selected, "check", ""), english.Plural(writes, "write", ""))
}

func awaitEvent(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
