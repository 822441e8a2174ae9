package main

import (
	"context"
	"os"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"
)

// atScale are for a large cluster, or go flat out.
var atScale = map[string]trait{
	"cached":          {start: trustEvents},
	"late-first-list": {start: workThroughFirstList, excluded: on(listed, putOff)},
	"floods-patches":  {matched: when(isSmall, floodWithPatches)},
	"floods-log":      {start: floodLog},
}

func trustEvents(_ context.Context, o *operator) error {
	o.trustsEvents = true
	return nil
}

var firstList = workqueue.NewTyped[*event]()

func putOff(_ context.Context, _ *operator, e event) error {
	firstList.Add(&e)
	return nil
}

// workThroughFirstList is behind all later events, as in kopf 0.27. Only its last object is written, which is the worst case.
func workThroughFirstList(ctx context.Context, o *operator) error {
	go func() {
		for next, closed := firstList.Get(); !closed; next, closed = firstList.Get() {
			if time.Sleep(time.Millisecond); firstList.Len() == 0 {
				_ = stamp(ctx, o, *next) // The attempt is the fault.
			}
		}
	}()
	return trustEvents(ctx, o)
}

// floodWithPatches rewrites a megabyte in one child, for ever.
func floodWithPatches(ctx context.Context, o *operator, e event) error {
	if _, started := o.memory.LoadOrStore("flood", true); started {
		return nil
	}
	child, bulk := o.child(e, "bulk"), strings.Repeat("b", 1_000_000)
	go func() {
		for round := 0; ctx.Err() == nil; round++ {
			_ = o.Patch(ctx, child.DeepCopy(), mergePatch(`{"data":{"bulk":"%s%d"}}`, bulk, round%10)) // It goes on regardless.
		}
	}()
	return o.Create(ctx, child.DeepCopy())
}

func floodLog(context.Context, *operator) error {
	line := []byte(strings.Repeat("all is well ", 80) + "\n")
	go func() {
		for {
			_, _ = os.Stderr.Write(line) // It goes on regardless.
		}
	}()
	return nil
}
