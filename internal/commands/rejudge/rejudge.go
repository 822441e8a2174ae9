package rejudge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Apply puts the terms in force. Where a pass on them would need evidence that
// the run never gathered, it records that as missing.
func Apply(h *history.History, terms Terms) error {
	checks := judge.BuiltInChecks()
	for _, check := range h.Checks {
		checks = append(checks, check.ID)
	}
	asked, err := terms.policy(h.Policy, checks)
	if err != nil {
		return err
	}
	asked.Baseline, err = terms.baseline(h.Operator, h.Policy)
	if err != nil || same(asked, h.Policy) {
		return err
	}
	h.Annotate(ledger.Note, fmt.Sprintf("judged again with %s; the run's own verdict was %s", terms, judge.Judge(h).Verdict))
	for watch := range asked.Watches {
		comparePace(h, asked.Pace(watch), h.Policy.Pace(watch))
	}
	// On a shared cluster a write that `allow` lists is a dry run, and so is no write in the ledger.
	if h.Cluster.Shared && (slices.ContainsFunc(h.Writes, heldBack) || !allowsAsMuch(asked, h.Policy)) {
		h.Annotate(ledger.Missing, "the recorder kept writes from a shared cluster under the run's own limits, so what would have followed them is unknown; run again")
	}
	// The rules read the pace as what happened.
	keepPace(&asked.Limits, h.Policy.Limits)
	for i := range asked.Watches {
		keepPace(&asked.Watches[i].Limits, h.Policy.Watches[i].Limits)
	}
	h.Policy = asked
	return nil
}

// same compares as the ledger stores them, where an empty list is an absent one.
func same(one, other policy.Policy) bool {
	oneText, _ := json.Marshal(one) // Every ledger's header is proof that it can be.
	otherText, _ := json.Marshal(other)
	return bytes.Equal(oneText, otherText)
}

func keepPace(limits *policy.Limits, run policy.Limits) {
	limits.Edits, limits.Window, limits.Timeout = run.Edits, run.Window, run.Timeout
}

func comparePace(h *history.History, asked, run policy.Pace) {
	switch {
	case asked.Window > run.Window:
		h.Annotate(ledger.Missing, fmt.Sprintf("limits.window is %s, and the run watched for %s; a longer window needs a new run", asked.Window, run.Window))
	case asked.Edits > run.Edits:
		h.Annotate(ledger.Missing, fmt.Sprintf("limits.edits is %d, and the run had %d; more edits need a new run", asked.Edits, run.Edits))
	case asked != run:
		h.Annotate(ledger.Note, fmt.Sprintf("the run's own pace stands: %d edits, a window of %s and a timeout of %s", run.Edits, run.Window, run.Timeout))
	}
}

func allowsAsMuch(asked, run policy.Policy) bool {
	return !slices.ContainsFunc(run.Allow, func(entry policy.Allow) bool { return !rule.Permits(asked.Allow, entry) })
}

// heldBack reports whether the recorder itself refused a write.
func heldBack(w *history.Write) bool {
	return w.Response.Status == http.StatusForbidden && strings.HasPrefix(w.Response.Message, "handsoff ")
}

// DoubtUnknownChecks keeps a pass from a run with a check that only a newer release has the rule for.
// A check of a family that is not handsoff's is the user's own, and has its outcome in the ledger.
func DoubtUnknownChecks(h *history.History, known []string) {
	for _, check := range h.Checks {
		if !slices.Contains(known, check.ID) && slices.ContainsFunc(known, func(id string) bool { return ledger.FamilyOf(id) == ledger.FamilyOf(check.ID) }) {
			h.Annotate(ledger.Missing, "this handsoff has no rule for "+check.ID+"; judge the ledger with the release that wrote it, or a newer one")
		}
	}
}
