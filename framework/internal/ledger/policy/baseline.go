package policy

import "slices"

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
