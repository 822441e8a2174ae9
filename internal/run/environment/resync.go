package environment

import "github.com/handsoff-e2e/handsoff/internal/record/recorder"

// Resync has a watch of the operator under test carry some objects once more.
func (e *Environment) Resync(order recorder.Resync) { e.underTest().recorder.Resync(order) }
