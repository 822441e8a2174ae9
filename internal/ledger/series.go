package ledger

// The rounds of a series that leaves the control's content alone. Measure ends them, as it does a series of edits.
const (
	// RelatedRound begins a round in which related objects come and go. Each of those has steps of its own.
	RelatedRound Action = "related-round"
	// MetadataRound changes an annotation and a label of the control.
	MetadataRound Action = "metadata-round"
)

// IsChurn reports whether the action is one of those rounds.
func (a Action) IsChurn() bool { return a == RelatedRound || a == MetadataRound }

// BeginsRound reports whether the action begins a round of any series.
func (a Action) BeginsRound() bool { return a == SeriesEdit || a.IsChurn() }
