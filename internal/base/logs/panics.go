package logs

import (
	"bytes"

	"github.com/handsoff-e2e/handsoff/internal/base/stacktrace"
)

// panicText is how much of the log may hold a panic's stack.
const panicText = 8 << 10

// panicSearch sees all of a log, as search does.
type panicSearch struct {
	found func(text string)
	// pending is the log from a panic's line on, while its stack is still to come.
	pending []byte
}

// OnPanic has found called with the text of each panic that the program logs from now on.
func (l *Log) OnPanic(found func(text string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.panics = &panicSearch{found: found}
}

func (p *panicSearch) scan(written []byte) {
	if p.pending == nil && !bytes.Contains(written, []byte("panic")) {
		return
	}
	for line := range bytes.Lines(written) {
		if p.pending == nil && !stacktrace.Recovered.Match(line) {
			continue
		}
		p.pending = append(p.pending, line...)
		isWhole := bytes.HasSuffix(line, []byte("\n")) && stacktrace.Parse(string(p.pending)).IsWhole()
		if isWhole || len(p.pending) > panicText {
			p.found(string(p.pending))
			p.pending = nil
		}
	}
}
