// Package policy is the part of a profile that the rules read. The ledger
// carries a copy, so that it can be judged without the profile's files.
package policy

import (
	"cmp"
	"path"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// Policy says what the operator may do.
type Policy struct {
	// APIVersion is the profile's. It is empty for one that names none.
	APIVersion string `json:"apiVersion,omitempty"`

	Limits  Limits  `json:"limits"`
	Allow   []Allow `json:"allow,omitempty"`
	Watches []Watch `json:"watches"`
	// Refusals lists the requests that RBAC is meant to refuse.
	Refusals []Allow  `json:"refusals,omitempty"`
	Waivers  []Waiver `json:"waivers,omitempty"`
	// FailOn names the checks and families whose warnings fail the run.
	FailOn []string `json:"failOn,omitempty"`
	// Baseline comes from the command line.
	Baseline *Baseline `json:"baseline,omitempty"`
}

// V2 is the version that every profile is read as.
const V2 = "handsoff/v2"

// Watch is the policy for one watched kind.
type Watch struct {
	Kind       string      `json:"kind"`
	Passive    bool        `json:"passive,omitempty"`
	Heartbeats []Heartbeat `json:"heartbeats,omitempty"`
	Owns       []Owned     `json:"owns,omitempty"`
	Limits     Limits      `json:"limits"`
	// NeedsWorkingState says that no check passes until its controls are in their working state.
	NeedsWorkingState bool `json:"needsWorkingState,omitempty"`
	// Ready is the profile's expression for that state, and Unreachable its reason why they cannot get there.
	Ready       string `json:"ready,omitempty"`
	Unreachable string `json:"unreachable,omitempty"`
}

// Owned declares children whose every field is the operator's.
type Owned struct {
	Resource string `json:"resource"`
	Reason   string `json:"reason,omitempty"`
}

// FromScalar reads an entry that has no reason.
func (o *Owned) FromScalar(text string) error {
	o.Resource = text
	return nil
}

// OwnsAll reports whether the watch declares a resource under `owns`.
func (w Watch) OwnsAll(group, resource string) bool {
	return slices.ContainsFunc(w.Owns, func(owned Owned) bool { return slices.Contains(spellings(group, resource), owned.Resource) })
}

// Heartbeat declares a field that the operator rewrites on a timer.
type Heartbeat struct {
	Path   pointer.Pointer `json:"path"`
	Every  Duration        `json:"every"`
	Reason string          `json:"reason,omitempty"`
}

// Beats reports whether a field lies within one of the heartbeats.
func Beats(declared []Heartbeat, field pointer.Pointer) bool {
	return slices.ContainsFunc(declared, func(heartbeat Heartbeat) bool { return field.Within(heartbeat.Path) })
}

// Allow permits writes that no filter covers. An empty field stands for any.
type Allow struct {
	Resource    string   `json:"resource"`
	Group       string   `json:"group,omitempty"`
	Subresource string   `json:"subresource,omitempty"`
	Namespace   string   `json:"namespace,omitempty"`
	Name        string   `json:"name,omitempty"`
	Verbs       []string `json:"verbs,omitempty"`
	Reason      string   `json:"reason,omitempty"`
}

// Permits reports whether the entry covers a write, given as the narrowest entry that would.
func (a Allow) Permits(write Allow) bool {
	named := a.Resource == "*" || slices.Contains(spellings(write.Group, write.Resource), a.Resource)
	return named &&
		covers(a.Group, cmp.Or(write.Group, "core")) && covers(a.Subresource, write.Subresource) &&
		covers(a.Namespace, write.Namespace) && covers(a.Name, write.Name) &&
		(len(a.Verbs) == 0 || slices.ContainsFunc(a.Verbs, func(verb string) bool {
			return verb == "*" || slices.Contains(write.Verbs, verb)
		}))
}

func covers(glob, value string) bool {
	matched, _ := path.Match(glob, value)
	return glob == "" || matched
}

// spellings lists the names of a resource, the least specific first.
func spellings(group, resource string) []string {
	return []string{resource, resource + "." + group}
}
