package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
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
	// Inputs are the smallest that show it, as YAML to apply one after the other.
	Inputs []string `json:"inputs,omitempty"`
	// Stack is the top of a panic's.
	Stack []string `json:"stack,omitempty"`
	// Timeline holds the first and the last of Writes.
	Timeline []Event `json:"timeline"`
	Writes   int     `json:"writes"`
	// Causes has the id of each cause that it shows.
	Causes []string `json:"causes,omitempty"`

	Check   string `json:"-"`
	Warning bool   `json:"-"`
	// LeftBehind says that Object should have gone or been cleaned, and was not.
	LeftBehind bool `json:"-"`
	// RestsOnTiming says that one rest which came too early could have caused it. If it shows in only one round, its scenario is replayed.
	RestsOnTiming bool `json:"-"`
	// Amount is the size or the count that broke a limit. A waiver or a baseline does not cover one that is far larger.
	Amount int `json:"-"`
	// Standing is set where a waiver or the baseline has it fail nothing. It is then a Warning too.
	Standing Standing `json:"-"`

	seq  int
	copy *history.Copy
	// origin is the check that its rule charged.
	origin string
	parts  []part
	stated []policy.Signature
}

// part is what a rule said of some writes, before a Collector merged that with the rest for the object.
type part struct {
	message, why string
	fields       []string
	amount       int
	writes       []*history.Write
	signatures   []signed
}

func partOf(f Finding, writes []*history.Write) part {
	return part{message: f.Message, why: f.Why, fields: f.Fields, amount: f.Amount, writes: writes}
}

// Seq is the first entry that shows the finding.
func (f Finding) Seq() int { return f.seq }

// Copy is the one that the finding is about, or nil.
func (f Finding) Copy() *history.Copy { return f.copy }

// AllWrites lists those that show it.
func (f Finding) AllWrites() (writes []*history.Write) {
	for _, p := range f.parts {
		writes = append(writes, p.writes...)
	}
	return writes
}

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
	f.parts = []part{partOf(f, writes)}
	return f.shownBy(run, writes)
}

func (f Finding) shownBy(run *Run, writes []*history.Write) Finding {
	f.Timeline, f.Writes = timeline(run.History, writes), len(writes)
	if len(writes) > 0 {
		f.seq, f.copy = writes[0].Seq, writes[0].SoleCopy()
	}
	return f
}

// Stating is for a finding that neither its writes nor its Fields tell from another of its check.
// It takes the Verb, Kind, Subresource, Target, Role, Field and Detail of each signature. The Kind defaults to the Object's.
func (f Finding) Stating(signatures ...policy.Signature) Finding {
	f.stated = signatures
	return f
}

// Signatures lists each once. The finding must have been signed.
func (f Finding) Signatures() (all []policy.Signature) {
	seen := map[policy.Signature]bool{}
	for _, p := range f.parts {
		for _, s := range p.signatures {
			if !seen[s.Signature] {
				seen[s.Signature], all = true, append(all, s.Signature)
			}
		}
	}
	return all
}

// Together divides the signatures by the write that shows them. With no write, each Act's are together.
func (f Finding) Together() (groups [][]policy.Signature) {
	type key struct {
		policy.Act
		*history.Write
	}
	index := map[key]int{}
	add := func(s policy.Signature, w *history.Write) {
		at := key{s.Act, w}
		if w == nil && s.Field == policy.WholeObject {
			// Children that one input leaves over, or out, go together whatever their kinds.
			at.Kind = ""
		}
		i, known := index[at]
		if !known {
			i = len(groups)
			index[at], groups = i, append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	for _, p := range f.parts {
		for _, s := range p.signatures {
			if len(s.writes) == 0 {
				add(s.Signature, nil)
			}
			for _, w := range s.writes {
				add(s.Signature, w)
			}
		}
	}
	return groups
}

// Narrowed returns the finding as if the operator had done only what keep picks, which must be something.
func (f Finding) Narrowed(run *Run, keep func(policy.Signature) bool) Finding {
	var kept []part
	whole, shown := true, map[*history.Write]bool{}
	for _, p := range f.parts {
		before := len(p.signatures)
		p.signatures = slices.DeleteFunc(slices.Clone(p.signatures), func(s signed) bool { return !keep(s.Signature) })
		whole = whole && len(p.signatures) == before
		if len(p.signatures) > 0 {
			kept = append(kept, p)
		}
	}
	if whole {
		return f
	}

	fields := map[string]bool{}
	for _, p := range kept {
		for _, s := range p.signatures {
			fields[s.Field], fields[s.Detail] = true, true
			for _, w := range s.writes {
				shown[w] = true
			}
		}
	}
	// What was put before or after the rule's own words stays.
	f.Message, f.Why = strings.Replace(f.Message, f.parts[0].message, kept[0].message, 1), kept[0].why
	f.Fields = slices.DeleteFunc(fieldsOf(kept), func(field string) bool {
		s := run.withField(policy.Signature{}, field)
		return !fields[s.Field+s.Detail]
	})
	if f.AllowKey != "" {
		_, f.Allow, _ = strings.Cut(f.Message, offers[f.AllowKey])
	}
	if len(shown) > 0 {
		f = f.shownBy(run, slices.SortedFunc(maps.Keys(shown), func(a, b *history.Write) int { return a.Seq - b.Seq }))
	}
	f.parts = kept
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
