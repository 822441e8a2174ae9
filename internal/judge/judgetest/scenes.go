package judgetest

import (
	"fmt"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// OnControl turns steps that need a control into those of a Case. The control is named "control".
func OnControl(steps func(l *Ledger, control ledger.Ref)) func(*Ledger) {
	return func(l *Ledger) { steps(l, l.Control("control")) }
}

// Companion has the harness create a ConfigMap that belongs to a copy, named like "control-companion".
func (l *Ledger) Companion(of ledger.Ref) ledger.Ref {
	ref := ConfigMap(of.Name + "-companion")
	l.Add(ledger.Entry{Place: &ledger.Place{Object: ref, Part: ledger.Companion, Token: of.Name}})
	l.Step(ledger.Create, ref, Grows(0))
	return ref
}

// InstallWebhook has the profile install a mutating webhook.
func (l *Ledger) InstallWebhook() {
	ref := ledger.Ref{Group: "admissionregistration.k8s.io", Resource: "mutatingwebhookconfigurations", Name: "hook"}
	l.Add(ledger.Entry{Place: &ledger.Place{Object: ref, Part: ledger.Installed}})
}

// Event is a request that posts a new Event about an object.
func (l *Ledger) Event(about ledger.Ref, reason string) ledger.Request {
	ref := ledger.Ref{Resource: "events", Namespace: about.Namespace, Name: fmt.Sprint("event-", l.History.Last.Seq)}
	return ledger.Request{Verb: "create", Object: ref, Mentions: []string{about.Name}, Reason: reason}
}

// Settle ends a round.
func (l *Ledger) Settle() { l.Add(ledger.Entry{Rest: &ledger.Rest{}}) }

// Idle ends a round, and lets a window pass in which nothing happens.
func (l *Ledger) Idle() { l.InWindow(func() {}) }

// InWindow ends a round, and has the steps happen in a window.
func (l *Ledger) InWindow(steps func()) {
	l.Settle()
	end := l.now + Window
	steps()
	l.now = max(l.now, end)
	l.Add(ledger.Entry{Rest: &ledger.Rest{Window: true}})
}

// Skips is a round in which the clock is moved so many times by a period, and a timer fires after each.
func (l *Ledger) Skips(times int, period time.Duration, fire func(firing int)) {
	l.Settle()
	for firing := range times {
		l.Add(ledger.Entry{Skip: &ledger.Skip{Length: period}})
		l.Pause(period)
		fire(firing)
	}
	l.Settle()
}

// Restart stops Operator and starts it again. whileDown may be nil.
func (l *Ledger) Restart(whileDown func()) {
	l.Phase(ledger.PhaseRestart)
	l.Process(Operator, ledger.Stopped)
	if whileDown != nil {
		whileDown()
	}
	l.Process(Operator, ledger.Started)
}

// Resync has a new watch carry a control once more.
func (l *Ledger) Resync(control ledger.Ref) {
	watch := l.Read(ledger.Request{Verb: "watch", Object: ConfigMap("")})
	l.Step(ledger.Resync, control)
	item := ledger.Item{Namespace: control.Namespace, Name: control.Name}
	l.Add(ledger.Entry{Delivery: &ledger.Delivery{Request: watch, Resync: true, Objects: []ledger.Item{item}}})
}
