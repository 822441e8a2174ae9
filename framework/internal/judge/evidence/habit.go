package evidence

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Habit is a kind of write, as far as that can be told before its answer.
type Habit struct {
	Resource          schema.GroupResource
	Verb, Subresource string
}

// Habits are the kinds of write that an operator has been found to repeat. No wait for them would end.
type Habits map[Habit]bool

// HabitOf takes all Events for one kind, as client-go turns a repeated one into a patch.
func HabitOf(w *history.Write) Habit { return HabitOfRequest(&w.Request) }

// HabitOfRequest is HabitOf for a write that is not recorded yet.
func HabitOfRequest(w *ledger.Request) Habit {
	if w.Object.IsEvent() {
		return Habit{Resource: schema.GroupResource{Resource: "events"}}
	}
	return Habit{w.Object.GroupResource(), w.Verb, w.Subresource}
}
