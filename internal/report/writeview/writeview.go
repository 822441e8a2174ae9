// Package writeview flattens the operator's writes for those who assert on them.
package writeview

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Write converts to writes.Write, which documents each field.
type Write struct {
	Line                         int
	At                           time.Duration
	Verb                         string
	Group, Resource, Subresource string
	Namespace, Name              string
	Bytes, Status                int
	Changed                      []string
	Effect                       string
	Check                        string
}

// Subject is an object that the harness made. Token is set for a copy, whose name may have served others before it.
type Subject struct {
	ledger.Ref
	Token string
}

// All returns every write of the operator under test.
func All(h *history.History) []Write { return flatten(h, h.Writes) }

// For returns its writes to the subjects, and those that concern the copies among them.
func For(h *history.History, subjects []Subject) []Write {
	chosen := map[*history.Write]bool{}
	for _, subject := range subjects {
		writes := h.Object(subject.Ref).Writes
		if c := h.Copy(subject.Token); c != nil {
			writes = c.Writes
		}
		for _, w := range writes {
			chosen[w] = true
		}
	}
	return flatten(h, lists.Where(h.Writes, func(w *history.Write) bool { return chosen[w] }))
}

func flatten(h *history.History, writes []*history.Write) []Write {
	var flat []Write
	for _, w := range writes {
		if w.Operator != h.Operator || w.Response.Status == http.StatusUnauthorized {
			continue
		}
		each := Write{
			Line: w.Seq, At: w.At, Verb: w.Verb, Group: w.Target.Group, Resource: w.Target.Resource, Subresource: w.Subresource,
			Namespace: w.Target.Namespace, Name: w.Target.Name, Bytes: w.Bytes, Status: w.Response.Status, Changed: changed(h, w), Effect: rule.EffectOf(w),
		}
		if len(w.Concerns) > 0 {
			each.Check = w.Concerns[0].Check
		}
		flat = append(flat, each)
	}
	slices.SortStableFunc(flat, func(a, b Write) int { return cmp.Compare(a.Line, b.Line) })
	return flat
}

// changed gives the whole object where the effect is unknown, so that no assertion that a path was left alone holds by ignorance.
func changed(h *history.History, w *history.Write) []string {
	if !w.Response.OK() {
		return nil
	}
	if w.Created() || w.Deletes() || w.Verb == "create" || !h.Observed(w) || len(w.Target.Versions) == 0 {
		return []string{""}
	}
	return lists.Map(w.Changes(), func(change ledger.Change) string { return string(change.Path) })
}
