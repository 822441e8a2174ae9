package conductor

import (
	"fmt"
	"io"
	"os"

	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/report"
)

func (r *run) report() report.Report { return history.Read(r.journal, report.New) }

func (r *run) publish() error {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	return r.artifacts.Write(r.report())
}

func (r *run) enter(phase, detail string) {
	r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: phase, Detail: detail}})
	r.show(os.Stderr, fmt.Sprintf("%-8s %s", phase, detail))
	_ = r.abortOn(r.publish())
}

// maxProgressLines keeps a build log readable, however long the run waits.
const maxProgressLines = 100

func (r *run) progress(line string) {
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
