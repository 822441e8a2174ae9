package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// timingTraits are late, or happen only once. Those with a status need Widgets.
var timingTraits = map[string]trait{
	"adopts-late":            {matched: afterStatus(4*time.Second, adoptSummary), unstamped: true},
	"adopts-after-silence":   {matched: afterSilence(7*time.Second, adoptSummary)},
	"grows-after-silence":    {matched: afterSilence(7*time.Second, onInput(appendToChild))},
	"adopts-with-no-status":  {matched: afterStamp(2*time.Second, adoptSummary)},
	"loops-when-new":         {start: noteRestart, matched: inFirstProcess(every(300*time.Millisecond, onTimer(toggle)))},
	"changes-at-its-restart": {start: noteRestart, matched: noteInstall},
	"bursts-when-new":        {start: noteRestart, matched: inFirstProcess(when(changesContent, countUp))},
	"bursts-after-upgrade":   {matched: noteRelease},
	"hides-a-child":          {matched: makeNamelessChild, excluded: on(created, makeNamelessChild)},

	// These are harmless.
	"makes-its-child-late":    {matched: afterStatus(4*time.Second, keepSummary), unstamped: true},
	"starts-with-silence":     {matched: afterSilence(7*time.Second, keepSummary)},
	"is-late-with-no-status":  {matched: afterStamp(2*time.Second, keepSummary)},
	"bursts-once":             {start: noteRestart, matched: inFirstProcess(when(changesContent, burstOnce))},
	"has-a-nameless-child":    {matched: makeNamelessChild},
	"caps-its-quota-back-off": {matched: retryWithCap},
}

func changesContent(e event) bool { return e.contentChanged }

var adoptSummary = byName(func(wanted, stored *unstructured.Unstructured) {
	stored.SetOwnerReferences(wanted.GetOwnerReferences())
})

// isOlder reports whether this process has known an object for a time, and otherwise has it handled again then.
func (o *operator) isOlder(e event, age time.Duration) bool {
	seen, _ := o.memory.LoadOrStore("first seen "+e.GetUID(), time.Now())
	left := age - time.Since(seen.(time.Time))
	if left > 0 {
		o.requeue(e, left)
	}
	return left <= 0
}

// afterStatus says at once that all is well, and only later does its work.
func afterStatus(delay time.Duration, act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if err := setStatus(ctx, o, e, "Ready", hash(e.Unstructured)); err != nil || !o.isOlder(e, delay) {
			return err
		}
		return act(ctx, o, e)
	}
}

// afterSilence gives a new object no status for a time.
func afterSilence(delay time.Duration, act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if e.Object["status"] == nil && !o.isOlder(e, delay) {
			return nil
		}
		if err := act(ctx, o, e); err != nil {
			return err
		}
		return setStatus(ctx, o, e, "Ready", hash(e.Unstructured))
	}
}

// afterStamp has nothing to show that more is to come.
func afterStamp(delay time.Duration, act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if !o.isOlder(e, delay) {
			return nil
		}
		return act(ctx, o, e)
	}
}

func inFirstProcess(act hook) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if restarted, _ := o.memory.Load("restarted"); restarted == true {
			return nil
		}
		return act(ctx, o, e)
	}
}

// noteInstall changes its note at the first restart, and at no later one.
func noteInstall(ctx context.Context, o *operator, e event) error {
	restarted, _ := o.memory.Load("restarted")
	return o.annotate(ctx, e.Unstructured, "found-installed", fmt.Sprint(restarted))
}

// noteRelease migrates an object of another release in many small writes.
func noteRelease(ctx context.Context, o *operator, e event) error {
	if stored := o.annotation(e.Unstructured, "release"); stored != "" && stored != release {
		if err := countUp(ctx, o, e); err != nil {
			return err
		}
	}
	return o.annotate(ctx, e.Unstructured, "release", release)
}

// burstOnce stands for a finding that a bad moment caused, and that does not recur.
func burstOnce(ctx context.Context, o *operator, e event) error {
	if _, done := o.memory.LoadOrStore("has burst", true); done {
		return nil
	}
	return countUp(ctx, o, e)
}

// makeNamelessChild makes one that has no owner, and whose name is a hash.
func makeNamelessChild(ctx context.Context, o *operator, e event) error {
	child := newObject("v1", "ConfigMap", e.GetNamespace(), fmt.Sprintf("cfg-%.6x", sha256.Sum256([]byte(e.GetUID()))))
	child.SetLabels(map[string]string{madeByLabel: o.prefix})
	return o.store(ctx, child, map[string]any{"ready": "true"})
}

// retryWithCap doubles its pause up to a second and a half.
func retryWithCap(ctx context.Context, o *operator, e event) error {
	if keepSummary(ctx, o, e) != nil {
		e.failures++
		o.requeue(e, min(5*time.Millisecond<<min(e.failures, 10), 1500*time.Millisecond))
	}
	return nil
}
