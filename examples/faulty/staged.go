package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// staged have more to their work than one write: a state to reach, or a step that fails.
var staged = map[string]trait{
	"rejects-by-status":   {matched: acceptsText(""), unstamped: true},
	"rejects-edited-text": {matched: acceptsText("hello"), unstamped: true},
	"never-forgives-edit": {matched: failForGoodOnEditedText, unstamped: true},
	"has-its-own-phase":   {matched: reportOwnPhase, unstamped: true},
	"finishes-late":       {matched: finishLate, unstamped: true},
	"stalls":              {matched: inTurn(stamp, stall), unstamped: true},
	"claims-from-pool":    {matched: claimFromPool},
	"child-is-refused":    {matched: storeMisnamedChild},
	"renders-one-config":  {matched: renderConfig, unstamped: true},
}

func setStatus(ctx context.Context, o *operator, e event, phase, detail string) error {
	if stored, _, _ := unstructured.NestedString(e.Object, "status", "detail"); stored == detail {
		return nil
	}
	return o.Status().Patch(ctx, e.Unstructured, mergePatch(`{"status":{"phase":%q,"detail":%q}}`, phase, detail))
}

func acceptsText(valid string) hook {
	return func(ctx context.Context, o *operator, e event) error {
		if text, _, _ := unstructured.NestedString(e.Object, "spec", "text"); text != valid {
			return setStatus(ctx, o, e, "Failed", "spec.text is no greeting")
		}
		return setStatus(ctx, o, e, "Ready", hash(e.Unstructured))
	}
}

func reportOwnPhase(ctx context.Context, o *operator, e event) error {
	return setStatus(ctx, o, e, "ResourcesCreated", hash(e.Unstructured))
}

// failForGoodOnEditedText is like a database that cannot be scaled back: undoing the edit does not help.
func failForGoodOnEditedText(ctx context.Context, o *operator, e event) error {
	if phase, _, _ := unstructured.NestedString(e.Object, "status", "phase"); phase == "Failed" {
		return nil
	}
	return acceptsText("hello")(ctx, o, e)
}

// finishLate takes two seconds over each change. Its state is in the status, so that a restart resumes the work.
func finishLate(ctx context.Context, o *operator, e event) error {
	started, done := "started "+hash(e.Unstructured), "done "+hash(e.Unstructured)
	switch detail, _, _ := unstructured.NestedString(e.Object, "status", "detail"); {
	case detail == done:
		return nil
	case detail == started && e.kind == requeued:
		return setStatus(ctx, o, e, "Ready", done)
	}
	o.requeue(e, 2*time.Second)
	return setStatus(ctx, o, e, "Ready", started)
}

// stall stands for a busy machine. It begins after the first edit, so that the first control does not show the pause.
func stall(_ context.Context, o *operator, e event) error {
	if e.contentChanged {
		o.memory.Store("edited", true)
	}
	if _, edited := o.memory.Load("edited"); edited && e.kind == created {
		time.Sleep(time.Second)
	}
	return nil
}

// claimFromPool takes a second to fill a Widget. A new ConfigMap notes whether that of its name was full.
func claimFromPool(ctx context.Context, o *operator, e event) error {
	pool := newObject("demo.example/v1", "Widget", e.GetNamespace(), e.GetName())
	switch {
	case e.GetKind() == pool.GetKind() && e.kind == created:
		o.requeue(e, time.Second)
	case e.GetKind() == pool.GetKind() && e.kind != updated:
		return setStatus(ctx, o, e, "Ready", "full")
	case e.kind == created:
		err := o.Get(ctx, client.ObjectKeyFromObject(pool), pool)
		if err == nil && pool.Object["status"] == nil {
			return mark("found-empty")(ctx, o, e)
		}
		return errors.Join(err, mark("claimed")(ctx, o, e))
	}
	return nil
}

func storeMisnamedChild(ctx context.Context, o *operator, e event) error {
	return o.store(ctx, o.child(e, "Settings"), map[string]string{"hash": hash(e.Unstructured)})
}

// renderConfig keeps one object for all matches, which names none of them.
func renderConfig(ctx context.Context, o *operator, e event) error {
	known, _ := o.memory.LoadOrStore("routes", map[string]string{})
	routes := known.(map[string]string)
	routes[string(e.GetUID())] = string(e.GetUID()) + hash(e.Unstructured)
	config := newObject("v1", "ConfigMap", "default", "routes")
	config.SetLabels(map[string]string{madeByLabel: o.prefix})
	return o.store(ctx, config, map[string]string{"routes": strings.Join(slices.Sorted(maps.Values(routes)), "\n")})
}
