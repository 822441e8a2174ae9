package controller

// WithEventFilter( in a comment filters nothing.
var watch = For(kettles, WithPredicates(labelled))
