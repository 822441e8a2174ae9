// Package judgetest writes small ledgers by hand, and checks the verdicts on tables of them.
// It needs no cluster, and can show orders of events that a real one shows only by chance.
//
//	judgetest.Run(t, "scope/created", judgetest.Cases{
//		"a write to a control": {Steps: func(l *judgetest.Ledger) { l.Patch(l.Control("a")) }},
//		"a write to a decoy":   {Steps: func(l *judgetest.Ledger) { l.Patch(l.Decoy("a")) }, Fails: "op wrote to it"},
//	})
package judgetest

import (
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// The names in every ledger, and the default window.
const (
	Operator  = "op"
	Neighbour = "other"
	Window    = 5 * time.Second
)

// Ledger builds the record of a run in which Operator watches ConfigMaps. Each entry takes a millisecond.
type Ledger struct {
	// History holds the entries so far. A test may edit its Policy and its Checks.
	History *history.History
	Entries []ledger.Entry

	// selected lists the checks that run. Copies belong to the first.
	selected []string
	now      time.Duration
	revision uint64
}

// New starts a run of the given checks. The others are declared as not selected, so that their warnings show too.
func New(checks ...string) *Ledger {
	l := &Ledger{History: history.New(), selected: checks}
	header := ledger.Header{
		Format: ledger.FormatVersion, Operator: Operator, Neighbours: []string{Neighbour},
		Policy: policy.Policy{Watches: []policy.Watch{{Kind: "ConfigMap"}}},
	}
	others := slices.DeleteFunc(judge.BuiltInChecks(), func(id string) bool { return slices.Contains(checks, id) })
	for _, id := range slices.Concat(checks, others) {
		header.Checks = append(header.Checks, ledger.Check{ID: id})
	}
	l.Add(ledger.Entry{Header: &header})
	for _, id := range others {
		l.Remark(id, ledger.Skipped, ledger.NotSelected)
	}
	l.Add(ledger.Entry{Tracked: &ledger.Tracked{Resource: ConfigMap(""), Kind: "ConfigMap"}})
	l.Phase(ledger.PhaseStart)
	return l
}

// ConfigMap names one in the namespace "ns".
func ConfigMap(name string) ledger.Ref {
	return ledger.Ref{Resource: "configmaps", Namespace: "ns", Name: name}
}

// Lease names one in the namespace "ns".
func Lease(name string) ledger.Ref {
	return ledger.Ref{Group: "coordination.k8s.io", Resource: "leases", Namespace: "ns", Name: name}
}

// Add appends an entry, and returns its Seq.
func (l *Ledger) Add(entry ledger.Entry) int {
	l.now += time.Millisecond
	entry.Seq, entry.At = l.History.Last.Seq+1, l.now
	l.History.Add(entry)
	l.Entries = append(l.Entries, entry)
	return entry.Seq
}

// Pause lets time pass before the next entry.
func (l *Ledger) Pause(length time.Duration) { l.now += length }

// Repeat acts several times, each after a pause.
func (l *Ledger) Repeat(times int, pause time.Duration, act func(round int)) {
	for round := range times {
		l.Pause(pause)
		act(round)
	}
}

// Cluster says what kind of cluster the run is on.
func (l *Ledger) Cluster(cluster ledger.Cluster) { l.Add(ledger.Entry{Cluster: &cluster}) }

// Phase starts a part of the run.
func (l *Ledger) Phase(name string) { l.Add(ledger.Entry{Phase: &ledger.Phase{Name: name}}) }

// Process records an event in the life of Operator or Neighbour.
func (l *Ledger) Process(operator string, event ledger.ProcessEvent) {
	l.Add(ledger.Entry{Process: &ledger.Process{Operator: operator, Event: event}})
}

// Remark records the harness's word on a check, or with no check on the run.
func (l *Ledger) Remark(check string, kind ledger.RemarkKind, text string) {
	l.Add(ledger.Entry{Remark: &ledger.Remark{Check: check, Kind: kind, Text: text}})
}

// Waive skips a check, as a profile does.
func (l *Ledger) Waive(check string) { l.Remark(check, ledger.Waived, "known") }

// Store records an object's next version, which is its last one with the changes applied.
// It returns the resourceVersion. An object's uid is its name.
func (l *Ledger) Store(ref ledger.Ref, changes ...Change) uint64 {
	version := ledger.Version{Object: ref, UID: ref.Name, Bytes: 500}
	if latest := l.History.Object(ref).Latest(); latest != nil {
		version = *latest.Version
		version.Bytes = latest.Bytes
	}
	if l.History.Resource(ref.GroupResource()).Kind == "" {
		l.Add(ledger.Entry{Tracked: &ledger.Tracked{Resource: ref, Kind: l.History.Kind(ref)}})
	}
	l.revision++
	version.ResourceVersion, version.Changes, version.Managers, version.ManagedBytes = l.revision, nil, nil, nil
	for _, change := range changes {
		change(&version)
	}
	l.Add(ledger.Entry{Version: &version})
	return l.revision
}

// Step records what the harness did to an object. With no change, it stores no version.
func (l *Ledger) Step(action ledger.Action, ref ledger.Ref, changes ...Change) {
	l.AddStep(ledger.Step{Action: action, Object: ref}, changes...)
}

// AddStep is Step, for one that has more to say.
func (l *Ledger) AddStep(step ledger.Step, changes ...Change) {
	step.Began = l.History.Last.Seq
	if len(changes) > 0 {
		step.ResourceVersion = l.Store(step.Object, changes...)
	}
	l.Add(ledger.Entry{Step: &step})
}

// Finish gives each selected check its evidence, ends the run, and judges it.
func (l *Ledger) Finish() judge.Judgement {
	for _, check := range l.selected {
		l.Add(ledger.Entry{Evidence: &ledger.Evidence{Check: check}})
		l.Remark(check, ledger.Ended, "")
	}
	l.Phase(ledger.PhaseJudge)
	return judge.Judge(l.History)
}
