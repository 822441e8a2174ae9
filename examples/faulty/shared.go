package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The hooks in this file write one ConfigMap for all matches, which names them.

func (o *operator) sharedMap(name string) *unstructured.Unstructured {
	shared := newObject("v1", "ConfigMap", "default", o.prefix+"-"+name)
	shared.SetLabels(map[string]string{madeByLabel: o.prefix})
	return shared
}

// appendToJournal sends the whole journal with each new line.
func appendToJournal(ctx context.Context, o *operator, e event) error {
	journal := o.sharedMap("journal")
	if err := client.IgnoreAlreadyExists(o.Create(ctx, journal.DeepCopy())); err != nil {
		return err
	}
	lines := o.stored(ctx, journal, "lines") + e.GetName() + strings.Repeat(".", 900) + "\n"
	return o.Patch(ctx, journal, mergePatch(`{"data":{"lines":%s}}`, toJSON(lines)))
}

func noteMatch(_ context.Context, o *operator, e event) error {
	o.memory.Store("match "+e.GetName(), true)
	return nil
}

// rewriteIndexOnTimer puts the time beside the names, so that no two versions are equal.
func rewriteIndexOnTimer(ctx context.Context, o *operator) error {
	go func() {
		for now := range time.Tick(300 * time.Millisecond) {
			var names []string
			for key := range o.memory.Range {
				names = append(names, fmt.Sprint(key))
			}
			slices.Sort(names)
			_ = o.store(ctx, o.sharedMap("index"), map[string]any{"names": strings.Join(names, " "), "at": now.Format(time.RFC3339Nano)})
		}
	}()
	return nil
}

// gatherInput is correct: it keeps each match's content under its name, and notes which it served last.
func gatherInput(ctx context.Context, o *operator, e event) error {
	all := o.sharedMap("inputs")
	all.SetAnnotations(map[string]string{o.prefix + "/last": e.GetName()})
	if o.stored(ctx, all, e.GetName()) == content(e.Unstructured) {
		return nil
	}
	return errors.Join(client.IgnoreAlreadyExists(o.Create(ctx, all.DeepCopy())), o.Patch(ctx, all, mergePatch(
		`{"metadata":{"annotations":%s},"data":{%q:%s}}`, toJSON(all.GetAnnotations()), e.GetName(), toJSON(content(e.Unstructured)))))
}
