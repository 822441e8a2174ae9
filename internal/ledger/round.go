package ledger

import "time"

// Rest ends a round, which began with the Rest before it.
type Rest struct {
	// Pause is how long nothing had to happen.
	Pause time.Duration `json:"pause"`
	// Window says that the round also lasted limits.window, and until no write was left that might be a loop.
	Window bool `json:"window,omitempty"`
	// Awake is how long the operator had computed, or waited for the API server, since it was last seen asleep.
	Awake time.Duration `json:"awake,omitempty"`
	// Missing says what was still awaited, if the wait ran out.
	Missing string `json:"missing,omitempty"`
}

// Skip is recorded before the clock is moved past many timers at once. Each of them fires once.
type Skip struct {
	// Length is the most that it is moved.
	Length time.Duration `json:"length"`
}

// Clock says why the operator's clock was not moved, or not for all of limits.idle.
type Clock struct {
	Obstacle string `json:"obstacle"`
}

// Refutation says that work came after a rest, with no input. The scenarios that relied on such rests start again.
type Refutation struct {
	Checks []string `json:"checks"`
	// Pause is what their rounds have from now on.
	Pause time.Duration `json:"pause"`
}
