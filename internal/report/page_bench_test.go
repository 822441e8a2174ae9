package report

import (
	"testing"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

// BenchmarkTenfoldLedger reports how many times as long it takes to read, judge and present ten times the requests. Linear is 10.
func BenchmarkTenfoldLedger(b *testing.B) {
	for name, ledgerOf := range map[string]func(requests int) string{
		"one object":     func(requests int) string { return ledgertest.Flood(b, requests, 1) },
		"an object each": func(requests int) string { return ledgertest.Flood(b, requests, requests) },
		"idle patches": func(requests int) string {
			s := ledgertest.NewScript(b, "op")
			control := s.Copy(ledgertest.Request, ledger.Control, "control")
			s.Annotate(control, "once")
			for range requests {
				s.Answer(s.Send(ledger.Request{Verb: "patch", Object: control, Body: "{}"}), control, s.Revision())
			}
			return s.Finish()
		},
	} {
		b.Run(name, func(b *testing.B) {
			dirs, took := [2]string{ledgerOf(10_000), ledgerOf(100_000)}, [2]time.Duration{}
			for b.Loop() {
				for i, dir := range dirs {
					began := time.Now()
					writePage(b, dir)
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "times")
		})
	}
}
