package rule

import (
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// Finding is one broken rule, with the ledger entries that show it.
type Finding struct {
	// Rule is the family whose rule it breaks.
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Object  Object `json:"object"`
	// Why says why the object is excluded.
	Why string `json:"why,omitempty"`
	// Allow is the profile entry that would permit the write, and AllowKey the key that it belongs under.
	Allow    string `json:"allow,omitempty"`
	AllowKey string `json:"allowKey,omitempty"`
	// Sizes is the series that did not level off.
	Sizes []int `json:"sizes,omitempty"`
	// Fields are those that a loop changes, that were lost or left, or that differ; or the grants that were not used.
	Fields []string `json:"fields,omitempty"`
	// Fault names the injected fault that brought it out.
	Fault string `json:"fault,omitempty"`
	// Timeline holds the first and the last of Writes.
	Timeline []Event `json:"timeline"`
	Writes   int     `json:"writes"`

	Check   string `json:"-"`
	Warning bool   `json:"-"`
	// LeftBehind says that Object should have gone or been cleaned, and was not.
	LeftBehind bool `json:"-"`
	// RestsOnTiming is as for a Check, for a finding that differs from its check's others in that.
	RestsOnTiming bool `json:"-"`

	seq  int
	copy *history.Copy
}

// Seq is the first entry that shows the finding.
func (f Finding) Seq() int { return f.seq }

// Copy is the one that the finding is about, or nil.
func (f Finding) Copy() *history.Copy { return f.copy }

// At completes a finding that no write shows.
func (f Finding) At(seq int) Finding {
	f.seq, f.Timeline = seq, []Event{}
	return f
}

// About ties a finding to a copy.
func (f Finding) About(c *history.Copy) Finding {
	f.copy = c
	return f
}

// With completes a finding from the writes that show it.
func (f Finding) With(run *Run, writes []*history.Write) Finding {
	f.Timeline, f.Writes = timeline(run.History, writes), len(writes)
	if len(writes) > 0 {
		f.seq, f.copy = writes[0].Seq, writes[0].SoleCopy()
	}
	return f
}

// Object names what was written.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (o Object) String() string {
	return strings.TrimSpace(o.Kind + " " + ledger.Ref{Namespace: o.Namespace, Name: o.Name}.Path())
}

// ObjectOf names an object for a finding.
func ObjectOf(h *history.History, ref ledger.Ref) Object {
	return Object{Kind: h.Kind(ref), Namespace: ref.Namespace, Name: ref.Name}
}
