package logs

import (
	"bytes"

	"github.com/handsoff-e2e/handsoff/internal/base/stacktrace"
)

// panicText is how much of the log may hold a panic's stack.
const panicText = 8 << 10

// OnPanic has found called with the text of each panic that the program logs from now on.
func (l *Log) OnPanic(found func(text string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// pending is the log from a panic's line on, while its stack is still to come.
	var pending []byte
	l.watchers = append(l.watchers, func(written []byte) {
		if pending == nil && !bytes.Contains(written, []byte("panic")) {
			return
		}
		for line := range bytes.Lines(written) {
			if pending == nil && !stacktrace.Recovered.Match(line) {
				continue
			}
			pending = append(pending, line...)
			isWhole := bytes.HasSuffix(line, []byte("\n")) && stacktrace.Parse(string(pending)).IsWhole()
			if isWhole || len(pending) > panicText {
				found(string(pending))
				pending = nil
			}
		}
	})
}
