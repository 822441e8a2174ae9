package policy

import "slices"

// Baseline is what an earlier run found.
type Baseline struct {
	// File is its report's path as the user gave it.
	File   string       `json:"file"`
	Causes []KnownCause `json:"causes,omitempty"`
	// Unjudged is what its failures kept the other rules from finding.
	Unjudged []Signature  `json:"unjudged,omitempty"`
	Measures Measures     `json:"measures"`
	Writes   []WriteCount `json:"writes,omitempty"`
}

// WriteKind is a verb, and what it was used on.
type WriteKind struct {
	Verb        string `json:"verb"`
	Kind        string `json:"kind"`
	Subresource string `json:"subresource,omitempty"`
	Target      Target `json:"target,omitempty"`
}

// WriteCount is how many writes of one kind the API server accepted in a run.
type WriteCount struct {
	WriteKind
	Count int `json:"count"`
	// Checks are those whose objects got them. It is empty where they came without a check too.
	Checks []string `json:"checks,omitempty"`
}

// KnownCause is one of a baseline's.
type KnownCause struct {
	ID         string      `json:"id"`
	Says       string      `json:"says"`
	Checks     []string    `json:"checks"`
	Signatures []Signature `json:"signatures"`
	// OnlyWarns says that it did not fail that run, and so covers no failure.
	OnlyWarns bool `json:"onlyWarns,omitempty"`
}

// Measures are the figures that are compared from run to run.
type Measures struct {
	PatchBytes      int `json:"patchBytes"`
	UpdateBytes     int `json:"updateBytes"`
	AnnotationBytes int `json:"annotationBytes"`
	WritesPerChange int `json:"writesPerChange"`
}

// Knows reports whether the baseline has a signature, which would fail the run or only warn. A nil one has none.
func (b *Baseline) Knows(s Signature, fails bool) bool {
	if b == nil {
		return false
	}
	hasIt := func(cause KnownCause) bool { return (!fails || !cause.OnlyWarns) && s.IsCoveredBy(cause.Signatures) }
	return s.IsCoveredBy(b.Unjudged) || slices.ContainsFunc(b.Causes, hasIt)
}

// IsCoveredBy reports whether any of the known signatures covers s.
func (s Signature) IsCoveredBy(known []Signature) bool {
	return slices.ContainsFunc(known, func(each Signature) bool { return each.Covers(s) })
}
