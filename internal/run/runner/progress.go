package runner

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// maxProgressLines keeps a build log readable, however long the run waits.
const maxProgressLines = 100

// progress tells the user what the run is doing.
type progress struct {
	journal *history.Journal
	log     io.Writer
	secrets *redact.Secrets

	// shownAt is when a line was last shown, on the ledger's clock, and lines how many were.
	shownAt, lines atomic.Int64
	// latest is the last line of this phase, or nil.
	latest atomic.Pointer[string]
}

func (p *progress) enter(phase, detail string) {
	p.latest.Store(nil)
	p.show(os.Stderr, fmt.Sprintf("%-8s %s", phase, detail))
}

func (p *progress) say(line string) {
	p.latest.Store(&line)
	count := p.lines.Add(1)
	if count <= maxProgressLines {
		p.show(os.Stderr, line)
		return
	}
	if count == maxProgressLines+1 {
		p.show(os.Stderr, "further progress goes only to logs/handsoff.log")
	}
	p.show(io.Discard, line)
}

// silentFor is how long the user has seen nothing.
func (p *progress) silentFor(now time.Duration) time.Duration {
	return now - time.Duration(p.shownAt.Load())
}

func (p *progress) show(console io.Writer, line string) {
	now := p.journal.Now()
	p.shownAt.Store(int64(now))
	line = report.Printable(p.secrets.MaskText(line))
	fmt.Fprintf(io.MultiWriter(p.log, console), "[%5.1fs] %s\n", now.Seconds(), line)
}
