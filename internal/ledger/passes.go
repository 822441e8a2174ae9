package ledger

// These steps on a control give the operator a reason to look at it, and store no version of it.
const (
	// Resync has the recorder send the control, its companions and its children once more, unchanged.
	Resync Action = "resync"
	// Unrelated begins a round of changes to objects that have nothing to do with the control.
	Unrelated Action = "unrelated"
	// Disturb has the recorder send an old event, or ends a disturbance.
	Disturb Action = "disturb"
)

// UnrelatedRounds is how many of those must each draw a list. A series ends with the first that draws none.
const UnrelatedRounds = 6

// These are for a client that may drop an event whose resourceVersion it has seen, and so a Resync.
const (
	// NewVersion gives the control another resourceVersion, and leaves its content as it is.
	NewVersion Action = "new-version"
	// VersionCopied marks that the operator has put that resourceVersion into the control's objects. For it, that was a change.
	VersionCopied Action = "version-copied"
)
