package history

import (
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// OwnWrites keeps the answered writes of the operator under test. It leaves out callers whom the API server did not know.
func (h *History) OwnWrites(writes []*Write) []*Write {
	own := make([]*Write, 0, len(writes))
	for _, w := range writes {
		if w.Operator == h.Operator && !w.InFlight() && w.Response.Status != http.StatusUnauthorized {
			own = append(own, w)
		}
	}
	return own
}

// PostsEvent reports whether the write is to an Event, other than one that the harness made, as for a sample.
func (w *Write) PostsEvent() bool { return w.Object.IsEvent() && w.Part == "" }

// Serves lists the copies that the write is for: those that its target leads back to, or that its Event is about.
func (w *Write) Serves() []*Copy {
	if w.PostsEvent() {
		return w.Concerns
	}
	return w.Related
}

// SoleCopy returns the one copy that the write is for, or nil if it is for none or for several.
func (w *Write) SoleCopy() *Copy {
	copies := w.Serves()
	// Copies with a fixed name take over each other's children.
	if len(copies) == 0 || w.Shared || slices.ContainsFunc(copies, func(c *Copy) bool { return c.Self != copies[0].Self }) {
		return nil
	}
	return slices.MaxFunc(copies, func(a, b *Copy) int { return a.Seq - b.Seq })
}

// Alters reports whether the write made, deleted or changed its target.
func (w *Write) Alters() bool {
	return w.Response.OK() && (w.Created() || w.Deletes() && w.Target.Name != "" || len(w.Changes()) > 0)
}

// AltersSubstantially leaves out a write that changes only timestamps or an order.
func (w *Write) AltersSubstantially() bool {
	return w.Alters() && (w.Created() || w.Deletes() || slices.ContainsFunc(w.Changes(), ledger.Change.Substantial))
}

// MovesOnlyTime reports whether the write changes timestamps, and nothing else.
func (w *Write) MovesOnlyTime() bool {
	changes := w.Changes()
	return len(changes) > 0 && lists.All(changes, func(change ledger.Change) bool { return change.Nature == ledger.Time })
}

// ChangesOnly reports whether all that the write changes, if anything, lies within the fields.
func (w *Write) ChangesOnly(fields ...pointer.Pointer) bool {
	return lists.All(w.Changes(), func(change ledger.Change) bool { return slices.ContainsFunc(fields, change.Path.Within) })
}

// Touches reports whether the write changes that very field.
func (w *Write) Touches(field pointer.Pointer) bool {
	return slices.ContainsFunc(w.Changes(), func(change ledger.Change) bool { return change.Path == field })
}

// EventReason goes back to an Event's first write, as a patch leaves the reason out.
func (w *Write) EventReason() string {
	if w.Reason != "" || len(w.Target.Writes) == 0 {
		return w.Reason
	}
	return w.Target.Writes[0].Reason
}

// AddsBytes is false only for a write that is known to have left its target no larger.
func (w *Write) AddsBytes() bool {
	stored := w.Stored()
	return stored == nil || stored.Previous != nil && stored.Bytes > stored.Previous.Bytes
}

// FoundObject returns any object as it was when the write was made.
func (w *Write) FoundObject(object *Object) *Version {
	if object == w.Target {
		return w.Found()
	}
	if version := object.Before(w.Answered.Seq); version != nil || len(object.Versions) == 0 {
		return version
	}
	return object.Versions[0]
}

// FoundCopy is FoundObject for a copy, which may have taken over its name from an earlier one.
func (w *Write) FoundCopy(c *Copy) *Version {
	if version := w.FoundObject(c.Self); version != nil && version.Seq > c.Seq {
		return version
	}
	return nil
}

// IsMatch reports whether the version passes any watch's filter. A nil one passes none.
func (v *Version) IsMatch() bool { return v != nil && len(v.Matches) > 0 }
