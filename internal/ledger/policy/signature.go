package policy

// Signature is the smallest part of a finding that is the same from run to run: one field of one kind of write.
// Waivers and baselines are matched against these, so that neither covers a finding for the sake of a part of it.
type Signature struct {
	Act
	Target Target `json:"target,omitempty"`
	// Role is empty for OnOther, and for a finding that no write shows.
	Role Role `json:"role,omitempty"`
	// Field is a JSON pointer with # for what was generated or counted, or WholeObject.
	// It is empty for a write that changed nothing, and for a finding that is about no field.
	Field string `json:"field,omitempty"`
	// Detail tells apart what no field does, such as the clause that excludes a decoy, or an Event's reason.
	Detail string `json:"detail,omitempty"`
	// Situation is the check that arranged something special for the object, if one did.
	Situation string `json:"situation,omitempty"`
	// Warning says that the rule itself only warns of this.
	Warning bool `json:"warning,omitempty"`
	// Amount is the size or the count that broke a limit. It is 0 where nothing bounds the fault, as in a loop.
	Amount int `json:"amount,omitempty"`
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

// SpansKinds reports whether all that the rule finds has one cause. A missing test of ownership
// shows on every kind of child, and in whichever fields the other owner's object differs.
func (a Act) SpansKinds() bool { return a.Rule == "collision/name" }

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

// Role says whose sample, companion, child or Event was written.
type Role string

// OfFormerMatch is for an object that once passed the filter.
const (
	OfControl     Role = "control"
	OfDecoy       Role = "decoy"
	OfFormerMatch Role = "former-match"
	OfBystander   Role = "bystander"
)

// variation is how many times a known Amount another run may show, and still be the same fault.
const variation = 2

// UpTo is the largest Amount that the signature covers, or 0 for any.
func (s Signature) UpTo() int { return variation * s.Amount }

// IsWithin reports whether the Amount keeps to a bound, for which 0 is none.
func (s Signature) IsWithin(upTo int) bool { return upTo == 0 || s.Amount > 0 && s.Amount <= upTo }

// ChangesNothing reports whether it is that of an update, a patch or an apply that had no effect, or was refused.
func (s Signature) ChangesNothing() bool {
	return s.Field == "" && (s.Verb == "update" || s.Verb == "patch" || s.Verb == "apply")
}

// Covers reports whether one who knows of s also knows of another. A failure covers the warning, a loop the burst,
// a fault on ordinary objects the same in a situation, and a write its repeat that changes nothing.
func (s Signature) Covers(other Signature) bool {
	return s.IsSameWrite(other) && s.Target == other.Target && s.Detail == other.Detail &&
		(s.Role == "" || s.Role == other.Role) &&
		(s.Situation == "" || s.Situation == other.Situation) &&
		(!s.Warning || other.Warning) &&
		other.IsWithin(s.UpTo())
}

// IsSameWrite is Covers, but for whose object it was and how grave.
func (s Signature) IsSameWrite(other Signature) bool {
	return s.Act == other.Act && (s.Field == other.Field || other.ChangesNothing() || s.SpansKinds() && !s.ChangesNothing())
}
