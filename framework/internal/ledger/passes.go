package ledger

// These steps on a control give the operator a reason to look at it, and store no version of it.
const (
	// Resync has the recorder send the control, its companions and its children once more, unchanged.
	Resync Action = "resync"
	// Unrelated begins a round of changes to objects that have nothing to do with the control.
	Unrelated Action = "unrelated"
)
