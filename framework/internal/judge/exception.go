package judge

import (
	"fmt"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Exception is something that the profile declares, and that a check would otherwise object to.
type Exception struct {
	// Key is where the profile has it, and Entry what it says.
	Key    string `json:"key"`
	Entry  string `json:"entry"`
	Reason string `json:"reason,omitempty"`
}

func (e Exception) String() string {
	if e.Reason == "" {
		return e.Key + ": " + e.Entry
	}
	return e.Key + ": " + e.Entry + " (" + e.Reason + ")"
}

// exceptionsFor shows each with the one check that it matters most to.
func exceptionsFor(h *history.History, check string) (exceptions []Exception) {
	key, entries := "allow", h.Policy.Allow
	if check == checkRefused {
		key, entries = "refusals", h.Policy.Refusals
	}
	for _, entry := range entries {
		if check == checkRefused || check == CheckBystanders {
			exceptions = append(exceptions, Exception{key, formatAllow(entry), entry.Reason})
		}
	}
	for _, watch := range h.Policy.Watches {
		for _, heartbeat := range watch.Heartbeats {
			if check == CheckQuietIdle {
				exceptions = append(exceptions, Exception{"heartbeats", fmt.Sprintf("%s every %s", heartbeat.Path, time.Duration(heartbeat.Every)), heartbeat.Reason})
			}
		}
		for _, owned := range watch.Owns {
			if strings.HasPrefix(check, "preserve/") {
				exceptions = append(exceptions, Exception{"owns", owned.Resource, owned.Reason})
			}
		}
	}
	return exceptions
}
