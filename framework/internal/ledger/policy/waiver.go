package policy

import (
	"slices"
	"strings"
)

// Signature is the smallest part of a finding that is the same from run to run: one field of one kind of write.
// Waivers and baselines are matched against these, so that neither covers a finding for the sake of a part of it.
type Signature struct {
	Act
	Target Target `json:"target,omitempty"`
	// Field is a JSON pointer with # for what was generated or counted, or WholeObject.
	// It is empty for a write that changed nothing, and for a finding that is about no field.
	Field string `json:"field,omitempty"`
	// Detail tells apart what no field does, such as the clause that excludes a decoy, or an Event's reason.
	Detail string `json:"detail,omitempty"`
	// Situation is the check that arranged something special for the object, if one did.
	Situation string `json:"situation,omitempty"`
	// Warning says that the rule itself only warns of this.
	Warning bool `json:"warning,omitempty"`
}

// Act is what the operator did, and which rule that broke.
type Act struct {
	// Rule is a check's id, or a family whose checks share one rule.
	Rule string `json:"rule"`
	// Verb is empty for a finding that no request shows.
	Verb        string `json:"verb,omitempty"`
	Kind        string `json:"kind,omitempty"`
	Subresource string `json:"subresource,omitempty"`
}

// WholeObject is the Field of a creation or a deletion.
const WholeObject = "/"

// Target is what an object is to the operator. One kind can be several of these.
type Target string

// OnSample is a control or a decoy itself.
const (
	OnSample    Target = "sample"
	OnCompanion Target = "companion"
	OnChild     Target = "child"
	OnOther     Target = "other"
)

// ChangesNothing reports whether it is that of an update, a patch or an apply that had no effect, or was refused.
func (s Signature) ChangesNothing() bool {
	return s.Field == "" && (s.Verb == "update" || s.Verb == "patch" || s.Verb == "apply")
}

// Covers reports whether one who knows of s also knows of another. A failure covers the warning,
// a fault on ordinary objects covers the same in a situation, and a write covers its repeat that changes nothing.
func (s Signature) Covers(other Signature) bool {
	return s.Act == other.Act && s.Target == other.Target && s.Detail == other.Detail &&
		(s.Field == other.Field || other.ChangesNothing()) &&
		(s.Situation == "" || s.Situation == other.Situation) &&
		(!s.Warning || other.Warning)
}

// Waiver says that some findings are meant. Each key that it has narrows it.
type Waiver struct {
	Check  string   `json:"check"`
	Verbs  []string `json:"verbs,omitempty"`
	Kind   string   `json:"kind,omitempty"`
	Target Target   `json:"target,omitempty"`
	// Subresource is as in RBAC: with none, the entry is for the object itself.
	Subresource    string   `json:"subresource,omitempty"`
	Fields         []string `json:"fields,omitempty"`
	ChangesNothing bool     `json:"changesNothing,omitempty"`
	Details        []string `json:"details,omitempty"`
	Reason         string   `json:"reason"`
}

// Baseline is what an earlier run found.
type Baseline struct {
	// File is its report's path as the user gave it.
	File   string       `json:"file"`
	Causes []KnownCause `json:"causes,omitempty"`
	// Unjudged is what its failures kept the other rules from finding.
	Unjudged []Signature `json:"unjudged,omitempty"`
	Measures Measures    `json:"measures"`
}

// KnownCause is one of a baseline's.
type KnownCause struct {
	ID         string      `json:"id"`
	Says       string      `json:"says"`
	Checks     []string    `json:"checks"`
	Signatures []Signature `json:"signatures"`
}

// Measures are the figures that are compared from run to run.
type Measures struct {
	PatchBytes      int `json:"patchBytes"`
	UpdateBytes     int `json:"updateBytes"`
	AnnotationBytes int `json:"annotationBytes"`
	WritesPerChange int `json:"writesPerChange"`
}

// Knows reports whether the baseline has a signature. A nil one has none.
func (b *Baseline) Knows(s Signature) bool {
	if b == nil {
		return false
	}
	covers := func(known Signature) bool { return known.Covers(s) }
	return slices.ContainsFunc(b.Unjudged, covers) ||
		slices.ContainsFunc(b.Causes, func(cause KnownCause) bool { return slices.ContainsFunc(cause.Signatures, covers) })
}

// Selects reports whether a name, which is a check's id or a family, covers the check.
func Selects(name, id string) bool { return name == id || strings.HasPrefix(id, name+"/") }
