package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// silence is the longest time in which the user sees no line.
const silence = 8 * time.Second

// progress tells the user what the run is doing.
type progress struct {
	journal *history.Journal
	log     io.Writer
	secrets *redact.Secrets

	// shownAt is when a line was last shown, in Unix nanoseconds.
	shownAt atomic.Int64
	// awaited is what the run last waited for.
	awaited atomic.Pointer[string]
}

func (p *progress) enter(phase, detail string) {
	p.awaited.Store(new("the end of the " + phase + " phase"))
	p.say(fmt.Sprintf("%-8s %s", phase, detail))
}

// remind says what is awaited whenever nothing else has been said for a while, until ctx ends.
func (p *progress) remind(ctx context.Context) {
	wait.UntilWithContext(ctx, func(context.Context) {
		if awaited := p.awaited.Load(); awaited != nil && time.Since(time.Unix(0, p.shownAt.Load())) >= silence {
			p.say("waiting for " + *awaited)
		}
	}, time.Second)
}

func (p *progress) say(line string) {
	p.shownAt.Store(time.Now().UnixNano())
	line = report.Printable(p.secrets.MaskText(line))
	fmt.Fprintf(io.MultiWriter(p.log, os.Stderr), "[%5.1fs] %s\n", (p.journal.Now() - p.journal.Clock.Ahead()).Seconds(), line)
}
