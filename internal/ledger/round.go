package ledger

import "time"

// Rest ends a round, which began with the Rest before it.
type Rest struct {
	// Pause is how long nothing had to happen.
	Pause time.Duration `json:"pause"`
	// Window says that the round also lasted limits.window, and until no write was left that might be a loop.
	Window bool `json:"window,omitempty"`
	// Missing says what was still awaited, if the wait ran out.
	Missing string `json:"missing,omitempty"`
}

// Refutation says that work came after a rest, with no input. The scenarios that relied on such rests start again.
type Refutation struct {
	Checks []string `json:"checks"`
	// Pause is what their rounds have from now on.
	Pause time.Duration `json:"pause"`
}
