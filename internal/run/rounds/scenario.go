// Package rounds runs scenarios against an operator. Each takes its next step, all wait together until
// everything is at rest, and those that have ended are removed. docs/architecture.md says what rest is.
package rounds

// Scenario is what a check does to one watch.
type Scenario struct {
	// ID is the check's, and Says its requirement as a sentence.
	ID, Says string
	// Seeds has Run called before any operator runs. Such a scenario is never started again.
	Seeds bool
	Run   func(*Stage)
}

// Faults is what the command line says about injected faults.
type Faults struct {
	Seed uint64
	// Only, if set, names the one to inject.
	Only string
}

// Phase is a part of the run that a scenario can wait for.
type Phase int

// The phases, in order.
const (
	// Planning has no operator installed.
	Planning Phase = iota
	// Earlier has the operator's earlier release running, if a scenario waits for that.
	Earlier
	// Seeding has the operator installed, and not yet started.
	Seeding
	starting
	observing
	choosingEdit
	// Acting is where a scenario starts, unless it Seeds.
	Acting
	// OnlyDecoys follows the first window. No step in it may touch anything else.
	OnlyDecoys
	// AfterWindow is the last moment before the restart.
	AfterWindow
	// Down has the operator stopped. It is time for one step.
	Down
	// LastWindow is time for one step, which a window follows.
	LastWindow
	// Ending follows that window.
	Ending
	// Last is for what disturbs every object, as a kill does.
	Last
	// BeforeTimers and AfterTimers enclose the time of limits.idle.
	BeforeTimers
	AfterTimers
)

// when words a phase in a message.
func (p Phase) when() string {
	switch {
	case p == starting:
		return "at its start"
	case p < Acting:
		return "with its first control"
	case p == Acting:
		return "while the checks acted"
	case p < Down:
		return "after the idle window"
	case p < Ending:
		return "after its restart"
	}
	return "at the end"
}
