package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/terminal"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/report"
)

func (r *run) report() report.Report {
	return history.Review(r.journal, report.New).Masked(r.host.Secrets)
}

func (r *run) publish() error {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	terminal.SetStatus(history.Read(r.journal, r.status))
	result := r.report()
	r.pace.failed.Store(result.Verdict == judge.Fail)
	return r.artifacts.Write(result)
}

// publishAll also serves a CI system that uploads the artifacts as soon as it has sent its signal.
func (r *run) publishAll() error {
	return errors.Join(r.remask(), r.publish(), r.host.Logs.Publish(r.artifacts.LogDir()))
}

// publishLast closes the artifacts, and returns the report as it stands in them.
func (r *run) publishLast() (report.Report, error) {
	// The lock is kept, as a spec's last call may still come.
	r.publishing.Lock()
	err := errors.Join(r.remask(), r.host.Logs.Publish(r.artifacts.LogDir()))
	result := r.report()
	writeLast := func(h *history.History) error { return r.artifacts.WriteLast(result, h) }
	if err = errors.Join(err, history.Review(r.journal, writeLast), r.artifacts.Close()); err != nil {
		return r.artifacts.Retract(result, err)
	}
	return result, nil
}

// publishShare is the inverse of the share of the time that may go to reports of a run that is not over.
const publishShare = 50

// publishInBackground serves publishSoon until the run ends.
func (r *run) publishInBackground() {
	for r.awaitEvent(r.outdated) == nil {
		began := time.Now()
		_ = r.abortOn(r.publish())
		select {
		case <-time.After(min(publishShare*time.Since(began), silence)):
		case <-r.ctx.Done():
		}
	}
}

// publishSoon keeps the run from waiting for a report that the next would replace at once.
func (r *run) publishSoon() {
	select {
	case r.outdated <- struct{}{}:
	default:
	}
}

// status counts the specs that have ended. Their verdicts are not known before the run is over.
func (r *run) status(h *history.History) string {
	var selected, ended int
	for _, check := range r.config.Checks {
		if !check.Selected {
			continue
		}
		selected++
		if slices.ContainsFunc(h.Remarks, func(remark history.Stamped[ledger.Remark]) bool {
			return remark.Entry.Check == check.ID && remark.Entry.Kind == ledger.Ended
		}) {
			ended++
		}
	}
	return fmt.Sprintf("%d of %s run, %s recorded", ended, english.Plural(selected, "check", ""), english.Plural(len(h.Writes), "write", ""))
}

func (r *run) enter(phase, detail string) {
	r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: phase, Detail: detail}})
	r.latestProgress.Store(nil)
	r.show(os.Stderr, fmt.Sprintf("%-8s %s", phase, detail))
	r.publishSoon()
}

// maxProgressLines keeps a build log readable, however long the run waits.
const maxProgressLines = 100

func (r *run) progress(line string) {
	r.latestProgress.Store(&line)
	switch count := r.progressLines.Add(1); {
	case count <= maxProgressLines:
		r.show(os.Stderr, line)
	case count == maxProgressLines+1:
		r.show(os.Stderr, "further progress goes only to logs/handsoff.log")
		fallthrough
	default:
		r.show(io.Discard, line)
	}
}

func (r *run) show(console io.Writer, line string) {
	r.lastProgress.Store(int64(r.journal.Now()))
	line = report.Printable(r.host.Secrets.MaskText(line))
	fmt.Fprintf(io.MultiWriter(r.host.Logs.Open("handsoff"), console), "[%5.1fs] %s\n", r.journal.Now().Seconds(), line)
}

func (r *run) note(line string) { r.journal.Remark("", ledger.Note, line) }
