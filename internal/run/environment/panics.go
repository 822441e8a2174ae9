package environment

import (
	"fmt"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/stacktrace"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// recordPanics records each once for a place and an object, since a reconcile that panics is tried again for ever.
func (e *Environment) recordPanics() {
	seen := map[string]bool{}
	e.Host.Logs.Open(e.Profile.Operator.Name).OnPanic(func(text string) {
		line, _, _ := strings.Cut(text, "\n")
		tokens := e.Factory.Tokens.Find(nil, []byte(line))
		if key := fmt.Sprint(stacktrace.Parse(text).Place(), tokens); !seen[key] {
			seen[key] = true
			e.Journal.Record(ledger.Entry{Panic: &ledger.Panic{Text: strings.ToValidUTF8(e.Factory.Secrets.MaskText(text), ""), Tokens: tokens}})
		}
	})
}
